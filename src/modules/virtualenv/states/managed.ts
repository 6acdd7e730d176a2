import type { Data } from '../../../base/python/data.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import { atName, defineState } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import type { Host } from '../../../engine/host/host.ts';
import { absolutePath } from '../../../system/files/paths.ts';
import { gained, goneFromPip, Pip, pipArgs } from '../../../system/pip.ts';
import { failureOf, flags, runChecked } from '../../../system/tool.ts';

const args = {
  venv_bin: arg.string('The program that makes it: `virtualenv` if there is one, or else the module `venv`.'),
  python: arg.string('The Python that it is for.'),
  system_site_packages: arg.flag("Let it see the system's packages."),
  clear: arg.flag('Make it afresh on every run.'),
  prompt: arg.string("Its name in the shell's prompt."),
  extra_search_dir: arg.strings('`virtualenv`: folders with the wheels of pip and setuptools.'),
  never_download: arg.flag('Has no effect: nothing is downloaded to make it.'),
  distribute: arg.flag('Has no effect, as in Salt with any recent virtualenv.'),
  pip: arg.harmless('It always gets pip.'),
  symlinks: arg.flag('`venv`: link to the Python, and do not copy it.'),
  upgrade: arg.unsupported('Use clear to make it afresh, or pip_upgrade for its packages.'),
  ...pipArgs,
  pip_pkgs: arg.strings('Requirements to install in it.'),
  pip_upgrade: arg.flag('Move them to the newest versions that fit.'),
  pip_ignore_installed: arg.flag('Install them over whatever is there.'),
  pip_exists_action: arg.choice(['s', 'i', 'w', 'b'], 'Switch, ignore, wipe or back up a checkout that is in the way.'),
  pip_cache_dir: arg.string("The folder of pip's cache."),
  pip_no_cache_dir: arg.flag('Use no cache.'),
  pip_download: goneFromPip,
  pip_download_cache: goneFromPip,
};

async function create(host: Host, folder: string, given: ArgValues<typeof args>): Promise<void> {
  const { python, user, clear, prompt, system_site_packages, extra_search_dir = [] } = given;
  const maker = given.venv_bin ?? (await host.which('virtualenv'));
  const program = maker
    ? [maker, ...flags({ '--python': python }), ...extra_search_dir.map((one) => `--extra-search-dir=${one}`)]
    : [python ?? 'python3', '-m', 'venv', ...flags({ '--symlinks': given.symlinks })];
  const options = flags({ '--clear': clear, '--prompt': prompt, '--system-site-packages': system_site_packages });
  await runChecked(host, [...program, ...options, folder], { user, group: given.group, env: given.env, cwd: '/' });
}

export const managed = defineState({
  summary: 'Keep a Python virtual environment at the path `name`, with the given packages in it.',
  args,
  place: atName,
  async plan(given, context) {
    const { host } = context;
    const { pip_pkgs = [], user, clear } = given;
    const folder = await absolutePath(host, given.name);
    const python = `${folder}/bin/python`;
    const pipFlags = flags({
      '--ignore-installed': given.pip_ignore_installed,
      '--exists-action': given.pip_exists_action,
      '--cache-dir': given.pip_cache_dir,
      '--no-cache-dir': given.pip_no_cache_dir,
    });
    const pip = new Pip(context, { ...given, bin_env: python, upgrade: given.pip_upgrade, flags: pipFlags });
    const exists = (await host.stat(python, { follow: true })) !== undefined;
    const hasPackages = pip_pkgs.length > 0 || given.requirements !== undefined;
    const fresh = !exists || clear;
    if (!fresh && (!hasPackages || (await pip.isSatisfied(pip_pkgs)))) return unchanged('virtualenv exists');

    const version = async (): Promise<string> => (await runChecked(host, [python, '-V'], { user, cwd: '/' })).trim();
    const changes: Record<string, Data> =
      exists && clear ? { cleared_packages: [...(await pip.installed()).values()], old: await version() } : {};
    const apply = async (): Promise<Outcome> => {
      if (fresh) {
        await create(host, folder, given);
        changes.new = await version();
      }
      const comment = fresh ? (exists ? 'Cleared existing virtualenv' : 'Created new virtualenv') : 'virtualenv exists';
      if (!hasPackages) return { changes, comment };
      const before = await pip.installed();
      const failure = await failureOf(() => pip.install(pip_pkgs));
      const after = await pip.installed();
      const [added, gone] = [gained(before, after), gained(after, before)];
      if (added.length + gone.length > 0)
        changes.packages = { new: added.length ? added : '', old: gone.length ? gone : '' };
      return failure ? failed(`${comment}, but ${failure}`, changes) : { changes, comment };
    };
    return change(changes, apply, {
      would: `Virtualenv ${folder} is set to be ${exists ? (clear ? 'cleared' : 'updated') : 'created'}`,
    });
  },
});
