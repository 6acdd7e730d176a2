import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../../base/diagnostics/near-name.ts';
import { toDict } from '../../../base/python/data.ts';
import { repr, str } from '../../../base/python/repr.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction, type FunctionDefinition } from '../../../engine/context/define-function.ts';
import type { Changes } from '../../../engine/context/plan.ts';
import type { PackageManager } from '../../../system/packages/manager.ts';
import { packagesOf } from '../../../system/packages/packages.ts';
import { operand } from '../../../system/tool.ts';
import * as shared from '../args.ts';
import { holdChange, holdComment, holdsToChange } from '../holds.ts';
import { installPackages } from '../install.ts';
import { removable, removePackages, type Removal } from '../remove.ts';
import { namesOf, requestsOf, type Request, type PackageRequestArgs } from '../requests.ts';
import { transact } from '../transaction.ts';

const name = arg.string('The package, or several with commas between them.');

function requested(manager: PackageManager, given: PackageRequestArgs): Request[] {
  const listed = given.name?.split(',').map((name) => ({ name, value: given.version }));
  const requests = requestsOf(manager, { ...given, pkgs: given.pkgs ?? (given.sources ? undefined : listed) });
  if (requests.length === 0) throw new QctlError('no package was named', { hint: 'Give a name, or a list as pkgs.' });
  return requests;
}

function changesOrThrow({ changes, failure }: { changes: Changes; failure: string | undefined }): Changes {
  if (!failure) return changes;
  const made = toDict(changes);
  throw new QctlError(failure, { hint: made.size > 0 ? `Changed before that: ${repr(made)}` : undefined });
}

export const install = defineFunction({
  effect: 'changes',
  summary: 'Install or upgrade packages, and return the old and new version of each that changed.',
  args: {
    name,
    ...shared.versionArgs,
    ...shared.installArgs,
    refresh: arg.flag('Refresh the index first.'),
    sources: shared.sourcesArg,
    reinstall: shared.reinstallArg,
    downloadonly: shared.upgradeArgs.downloadonly,
    saltenv: arg.string('The environment of the salt:// addresses in `sources` and `debconf`.'),
  },
  positional: 1,
  async run(given, context) {
    const { manager } = await packagesOf(context);
    const { saltenv = context.saltenv } = given;
    return changesOrThrow(await installPackages({ ...context, saltenv }, requested(manager, given), given));
  },
});

const removal = (action: Removal, summary: string): FunctionDefinition =>
  defineFunction({
    effect: 'changes',
    summary,
    args: { name, ...shared.removeArgs },
    positional: 2,
    async run(given, context) {
      const packages = await packagesOf(context);
      const targets = await removable(packages, action, requested(packages.manager, given), given);
      return targets.length > 0 ? changesOrThrow(await removePackages(packages, action, targets, given)) : {};
    },
  });

export const remove = removal('remove', 'Remove packages, and return the old version of each.');
export const purge = removal('purge', 'Remove packages and, with apt, their configuration files.');

export const upgrade = defineFunction({
  effect: 'changes',
  summary: 'Upgrade all packages, and return the old and new version of each that changed.',
  args: { ...shared.upgradeArgs, name },
  positional: 0,
  keywords: shared.DNF_FLAGS,
  async run(declared, context, { keywords }) {
    const given = { ...declared, dnfFlags: shared.dnfFlagsOf(keywords) };
    const packages = await packagesOf(context);
    const stray = keywords.keys().find((key) => packages.manager.format !== 'rpm' || !shared.isDnfFlag(str(key)));
    if (stray !== undefined) {
      const hint = didYouMean(str(stray), Object.keys(shared.upgradeArgs));
      throw new QctlError(`pkg.upgrade has no argument ${repr(stray)}`, { hint });
    }
    const names = (given.pkgs ?? given.name?.split(',') ?? []).map((one) => operand('package name', one));
    await packages.freshen(given);
    return changesOrThrow(await transact(packages, () => packages.manager.upgrade(names, given)));
  },
});

export const refresh_db = defineFunction({
  effect: 'changes',
  summary: "Refresh the repositories' index.",
  details:
    'With apt it returns, for each source, True if fetched, None if unchanged and False if not reached. With dnf, True if there are updates and None if not. With pacman, whether each index was fetched.',
  args: {
    cache_valid_time: shared.refreshArgs.cache_valid_time,
    failhard: arg.unsupported('A source that was not reached has the value False in the result.'),
    ...shared.repositoryArgs,
  },
  positional: 2,
  async run(given, context) {
    const packages = await packagesOf(context);
    return (await packages.isYoungerThan(given.cache_valid_time)) ? {} : packages.refresh(given);
  },
});

const holding = (hold: boolean, summary: string): FunctionDefinition =>
  defineFunction({
    effect: 'changes',
    summary,
    args: { name, ...shared.selectionArgs, sources: shared.sourcesArg },
    positional: 2,
    async run(given, context) {
      const { manager } = await packagesOf(context);
      const names = namesOf(requested(manager, given));
      const changing = await holdsToChange(manager, names, hold);
      if (changing.length > 0) await manager.setHold(changing, hold);
      const report = (name: string): Changes =>
        changing.includes(name)
          ? { changes: holdChange(manager, hold), comment: holdComment(name, hold) }
          : { changes: {}, comment: `Package ${name} is already set ${hold ? '' : 'not '}to be held.` };
      return Object.fromEntries(names.map((name) => [name, { name, result: true, ...report(name) }]));
    },
  });

export const hold = holding(true, 'Hold packages at their version.');
export const unhold = holding(false, 'Release packages that are held.');
