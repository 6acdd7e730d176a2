import type { Data } from '../../../base/python/data.ts';
import { fnmatch } from '../../../base/python/fnmatch.ts';
import { compilePattern } from '../../../base/python/regex.ts';
import { str } from '../../../base/python/repr.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import type { Versions } from '../../../system/packages/manager.ts';
import { packagesOf } from '../../../system/packages/packages.ts';
import { withoutEpoch } from '../../../system/packages/versions.ts';
import { operand } from '../../../system/tool.ts';
import { versionText } from '../transaction.ts';

const versions_as_list = arg.flag('Give each version as a list, not as text with commas.');

function table(versions: Versions, names: readonly string[], asList: boolean): Record<string, Data> {
  return Object.fromEntries(
    names.map((name) => [name, asList ? (versions.get(name) ?? []) : versionText(versions, name)]),
  );
}

export const version = defineFunction({
  effect: 'reads',
  summary: "A package's installed version, or '' if it has none. For several names or a glob, a mapping.",
  args: { versions_as_list },
  positional: 0,
  rest: 'Package names or globs.',
  async run({ versions_as_list }, context, { rest }) {
    const { installed } = await (await packagesOf(context)).inventory();
    const asked = rest.map(str);
    const names = asked.flatMap((name) =>
      name.includes('*') ? [...installed.keys()].filter((known) => fnmatch(known, name)) : [name],
    );
    const found = table(installed, names, versions_as_list);
    return asked.length === 1 && !asked[0]?.includes('*') ? (Object.values(found)[0] ?? '') : found;
  },
});

export const list_pkgs = defineFunction({
  effect: 'reads',
  summary: 'The version of every installed package.',
  args: {
    versions_as_list,
    removed: arg.flag('apt: list the packages that were removed but left their configuration instead.'),
    purge_desired: arg.unsupported("dpkg's selections are not listed."),
    attr: arg.unsupported('Only versions are listed.', null),
  },
  async run({ versions_as_list, removed }, context) {
    const inventory = await (await packagesOf(context)).inventory();
    const versions = removed ? inventory.residual : inventory.installed;
    return table(versions, [...versions.keys()].sort(), versions_as_list);
  },
});

export const list_holds = defineFunction({
  effect: 'reads',
  summary: 'The names of the packages that are held.',
  args: {
    pattern: arg.string('Only the names whose start this regular expression matches.').default(''),
    full: arg.flag('Has no effect: the names never come with their versions.', true),
  },
  async run({ pattern }, context) {
    const holds = await (await packagesOf(context)).manager.holds();
    return [...holds].filter((name) => compilePattern(pattern).match(name));
  },
});

export const version_cmp = defineFunction({
  effect: 'reads',
  summary: 'Orders two versions as the package manager does: -1 if the first is older, 0 if equal, 1 if newer.',
  args: {
    pkg1: arg.string('The first version.').required(),
    pkg2: arg.string('The second version.').required(),
    ignore_epoch: arg.flag('Compare without the epochs.'),
  },
  async run({ pkg1, pkg2, ignore_epoch }, context) {
    const { scheme } = (await packagesOf(context)).manager;
    return ignore_epoch ? scheme(withoutEpoch(pkg1), withoutEpoch(pkg2)) : scheme(pkg1, pkg2);
  },
});

export const normalize_name = defineFunction({
  effect: 'reads',
  summary: "A package's name without the machine's own architecture.",
  args: { name: arg.string('The name.').required() },
  run: async ({ name }, context) => (await packagesOf(context)).manager.normalize(name),
});

export const owner = defineFunction({
  effect: 'reads',
  summary: "The package that installed a file, or '' if none did. For several paths, a mapping.",
  args: {},
  rest: 'Paths.',
  async run(_args, context, { rest }) {
    const { manager } = await packagesOf(context);
    const ownerOf = async (path: string) => [path, (await manager.owners(operand('path', path))).join(', ')] as const;
    const found = await Promise.all(rest.map(str).map(ownerOf));
    return found.length > 1 ? Object.fromEntries(found) : (found[0]?.[1] ?? '');
  },
});

export const which = defineFunction({
  effect: 'reads',
  summary: 'The package that installed a file: None if none did, and False if there is no such file.',
  args: { path: arg.string('An absolute path.').required() },
  async run({ path }, context) {
    if (!path.startsWith('/') || !(await context.host.stat(path, { follow: true }))) return false;
    return (await (await packagesOf(context)).manager.owners(path)).join(', ') || null;
  },
});
