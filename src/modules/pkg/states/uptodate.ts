import { arg } from '../../../engine/context/arg.ts';
import { unknownArguments } from '../../../engine/context/bind-args.ts';
import { defineState, inTheSystem } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { ownArguments } from '../../../engine/context/runner-args.ts';
import { packagesOf } from '../../../system/packages/packages.ts';
import { DNF_FLAGS, dnfFlagsOf, isDnfFlag, upgradeArgs } from '../args.ts';
import { transact, versionText } from '../transaction.ts';

const args = {
  ...upgradeArgs,
  refresh: arg.flag('Refresh the index first. A run does so once, and again if a repository changed.'),
  resolve_capabilities: arg.unsupported('Name the packages themselves.'),
};

export const uptodate = defineState({
  summary: 'Keep all installed packages at their newest version. `name` is not used.',
  args,
  otherArgs: DNF_FLAGS,
  isOtherArg: isDnfFlag,
  place: inTheSystem,
  async plan(declared, context) {
    const own = ownArguments(context.state.low);
    const others = unknownArguments(args, own).filter(isDnfFlag);
    const given = { ...declared, dnfFlags: dnfFlagsOf(others.map((key) => [key, own.get(key) ?? null])) };
    const packages = await packagesOf(context);
    const { manager } = packages;
    for (const key of manager.format === 'rpm' ? [] : others) {
      const diagnostic = { message: `pkg.uptodate: '${key}' has an effect only with dnf`, location: own.originOf(key) };
      context.emit({ type: 'warning', diagnostic });
    }
    const chosen = given.pkgs?.map((name) => manager.normalize(name));
    const index = await packages.freshen(given, context.test);
    const all = await manager.upgrades({ ...index, dist_upgrade: given.dist_upgrade || chosen !== undefined });
    const upgrades = [...all].filter(([name]) => chosen?.includes(name) ?? true);
    if (upgrades.length === 0) return unchanged('System is already up-to-date');

    const apply = async (): Promise<Outcome> => {
      const names = chosen ? upgrades.map(([name]) => name) : [];
      const { changes, failure } = await transact(packages, () => manager.upgrade(names, given));
      if (failure) return failed(`${failure}\nCould not upgrade.`, changes);
      const stale = given.downloadonly ? [] : names.filter((name) => !Object.hasOwn(changes, name));
      if (stale.length > 0) return failed(`The following package(s) failed to update: ${stale.join(', ')}`, changes);
      return { changes, comment: 'Upgrade ran successfully' };
    };
    const { installed } = await packages.inventory();
    const planned = upgrades.map(([name, next]) => [name, { old: versionText(installed, name), new: next }] as const);
    return change(Object.fromEntries(planned), apply, { would: 'System update will be performed' });
  },
});
