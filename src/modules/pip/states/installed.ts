import { str } from '../../../base/python/repr.ts';
import type { Value } from '../../../base/python/value.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { change, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { redact } from '../../../system/files/download.ts';
import { namedValues } from '../../../system/named-values.ts';
import { gained, goneFromPip, Pip, pipArgs, projectKey, projectOf } from '../../../system/pip.ts';
import { flags } from '../../../system/tool.ts';
import { pipPlace, whichPipArgs } from './which-pip.ts';

/** Reads a list in which `name: value` stands for one word. */
const words = (separator: string) => (value: Value) =>
  namedValues(value)?.map(([name, item]) => (item === null ? name : `${name}${separator}${str(item)}`));

const args = {
  pkgs: arg.custom('a list', 'Several requirements. `name` is then not used.', words(' ')),
  ...whichPipArgs,
  ...pipArgs,
  editable: arg.strings('Folders or repositories to install in editable mode.'),
  upgrade: arg.flag('Move to the newest version that fits.'),
  force_reinstall: arg.flag('Install again on every run.'),
  ignore_installed: arg.flag('Install over whatever is there, on every run.'),
  find_links: arg.strings('Folders or pages to look for packages in.'),
  no_index: arg.flag('Use no index.'),
  target: arg.string('A folder to install into.'),
  source: arg.string('The folder for editable checkouts.'),
  exists_action: arg.choice(['s', 'i', 'w', 'b'], 'Switch, ignore, wipe or back up a checkout that is in the way.'),
  cert: arg.string('A file of certificate authorities.'),
  trusted_host: arg.strings('Hosts to accept without valid https.'),
  cache_dir: arg.string("The folder of pip's cache."),
  no_cache_dir: arg.flag('Use no cache.'),
  extra_args: arg.custom('a list', 'More arguments for `pip install`.', words('=')),
  repo: arg.harmless('Salt does not use it either.', null),
  install_options: goneFromPip,
  global_options: goneFromPip,
  mirrors: goneFromPip,
  build: goneFromPip,
  download: goneFromPip,
  download_cache: goneFromPip,
  no_install: goneFromPip,
  no_download: goneFromPip,
  allow_all_external: goneFromPip,
  allow_external: goneFromPip,
  allow_unverified: goneFromPip,
};

function pipFlags(given: ArgValues<typeof args>): string[] {
  const each = (flag: string, values: readonly string[] = []): string[] => values.map((value) => `${flag}=${value}`);
  return [
    ...flags({
      '--force-reinstall': given.force_reinstall,
      '--ignore-installed': given.ignore_installed,
      '--no-index': given.no_index,
      '--src': given.source,
      '--exists-action': given.exists_action,
      '--cert': given.cert,
      '--cache-dir': given.cache_dir,
      '--no-cache-dir': given.no_cache_dir,
      '--log': given.log,
      '--timeout': given.timeout,
    }),
    ...each('--editable', given.editable),
    ...each('--find-links', given.find_links),
    ...each('--trusted-host', given.trusted_host),
    ...(given.extra_args ?? []),
  ];
}

export const installed = defineState({
  summary: 'Keep Python packages installed with pip. `name` is a requirement, such as `requests>=2.28`.',
  details:
    'It needs pip 22.2 or later to tell that nothing is to be done. A folder or URL is installed on every run, and reported when a version changes.',
  args,
  place: pipPlace,
  async plan(given, context) {
    const { requirements, editable } = given;
    const specs = requirements || editable ? [] : (given.pkgs ?? [given.name]);
    const wanted = redact([...specs, ...(requirements ?? []), ...(editable ?? [])].join(', '));
    if (wanted === '') return unchanged('No packages to install provided');
    const pip = new Pip(context, { ...given, flags: pipFlags(given) });
    const always = given.force_reinstall || given.ignore_installed;
    const asking = new Pip(context, { ...given, flags: pipFlags({ ...given, log: undefined }) });
    if (!always && !editable && !(await asking.isPending()) && (await asking.isSatisfied(specs))) {
      return unchanged(`All specified packages are already installed${given.upgrade ? ' and up-to-date' : ''}`);
    }
    const apply = async (): Promise<Outcome> => {
      const before = await pip.installed();
      await pip.install(specs);
      const after = await pip.installed();
      const added = gained(before, after);
      if (added.length === 0 && !always) return { comment: 'All specified packages are already installed' };
      const named = specs.flatMap((spec) => after.get(projectKey(projectOf(spec) ?? '')) ?? []);
      const renewed = named.filter((entry) => always || added.includes(entry));
      const changes =
        specs.length === 0
          ? { requirements: requirements && true, editable: editable && true }
          : Object.fromEntries((renewed.length > 0 ? renewed : added).map((entry) => [entry, 'Installed']));
      return { changes, comment: 'All packages were successfully installed' };
    };
    return change({}, apply, { would: `Python package ${wanted} is set to be installed` });
  },
});
