import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { str } from '../../../base/python/repr.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import { packagesOf } from '../../../system/packages/packages.ts';
import { operand } from '../../../system/tool.ts';
import { refreshArgs, repositoryArgs } from '../args.ts';

export const latest_version = defineFunction({
  effect: 'reads',
  summary: "The version that installing a package would bring, or '' if none is newer. For several names, a mapping.",
  args: { ...refreshArgs, ...repositoryArgs, show_installed: arg.flag('Give that version even if it is installed.') },
  positional: 0,
  rest: 'Package names.',
  async run(given, context, { rest }) {
    const names = rest.map((name) => operand('package name', str(name)));
    if (names.length === 0) return '';
    const packages = await packagesOf(context);
    const known = (name: string): string => packages.manager.normalize(name);
    const newer = await packages.newer(names.map(known), await packages.freshen(given, context.test));
    const { installed } = await packages.inventory();
    const latest = (name: string): string =>
      newer.get(known(name)) ?? (given.show_installed ? installed.get(known(name))?.at(-1) : undefined) ?? '';
    return names.length === 1 ? latest(names[0] ?? '') : Object.fromEntries(names.map((name) => [name, latest(name)]));
  },
});

export const upgrade_available = defineFunction({
  effect: 'reads',
  summary: 'Whether the repositories have a newer version of a package.',
  args: { name: arg.string('The package.').required(), ...refreshArgs, ...repositoryArgs },
  positional: 1,
  async run(given, context) {
    const packages = await packagesOf(context);
    const index = await packages.freshen(given, context.test);
    const name = packages.manager.normalize(operand('package name', given.name));
    return (await packages.newer([name], index)).size > 0;
  },
});

export const list_upgrades = defineFunction({
  effect: 'reads',
  summary: 'The version that an upgrade would bring, for each package that has one.',
  args: {
    ...refreshArgs,
    ...repositoryArgs,
    dist_upgrade: arg.flag('apt: count upgrades that add or remove packages too.', true),
  },
  positional: 1,
  async run(given, context) {
    const packages = await packagesOf(context);
    return Object.fromEntries(await packages.manager.upgrades(await packages.freshen(given, context.test)));
  },
});

export const list_repo_pkgs = defineFunction({
  effect: 'reads',
  summary: 'All versions that the repositories have of these packages, newest first.',
  args: {
    refresh: arg.flag('Refresh the index first.'),
    ...repositoryArgs,
    byrepo: arg.unsupported('Ask for one repository at a time, with fromrepo.'),
  },
  positional: 0,
  rest: 'Package names, without globs.',
  async run(given, context, { rest }) {
    const names = rest.map((name) => operand('package name', str(name)));
    if (names.length === 0 || names.some((name) => /[*?[]/.test(name)))
      throw new QctlError('pkg.list_repo_pkgs needs the whole name of each package');
    const packages = await packagesOf(context);
    const versions = await packages.manager.versions(names, await packages.freshen(given, context.test));
    return Object.fromEntries([...versions].filter(([, all]) => all.length > 0));
  },
});
