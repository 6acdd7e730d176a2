import { arg } from '../../../engine/context/arg.ts';
import { defineState, inTheSystem } from '../../../engine/context/define-state.ts';
import { change, unchanged, type Plan } from '../../../engine/context/plan.ts';
import type { PackageManager } from '../../../system/packages/manager.ts';
import { packagesOf } from '../../../system/packages/packages.ts';
import { selectionArgs } from '../args.ts';
import { holdChange, holdComment } from '../holds.ts';
import { namesOf, requestsOf } from '../requests.ts';

const holdArgs = {
  ...selectionArgs,
  version: arg.value('Has no effect: a hold keeps the version that is installed.'),
};

function planHolds(manager: PackageManager, toHold: readonly string[], toFree: readonly string[]): Plan {
  const steps = [...toHold.map((name) => ({ name, hold: true })), ...toFree.map((name) => ({ name, hold: false }))];
  if (steps.length === 0) return unchanged('No changes made');
  const reports = steps.map(({ name, hold }) => ({
    name,
    changes: holdChange(manager, hold),
    result: true,
    comment: holdComment(name, hold),
  }));
  const apply = async (): Promise<void> => {
    if (toHold.length > 0) await manager.setHold(toHold, true);
    if (toFree.length > 0) await manager.setHold(toFree, false);
  };
  return change(Object.fromEntries(reports.map((report) => [report.name, report])), apply, {
    would: steps.map(({ name, hold }) => `Package ${name} would be ${hold ? 'held' : 'unheld'}.`).join('\n'),
    done: reports.map(({ comment }) => comment).join('\n'),
  });
}

export const held = defineState({
  summary: 'Keep packages from being upgraded or, except with pacman, removed.',
  args: { ...holdArgs, replace: arg.flag('Lift the hold on every other package.') },
  place: inTheSystem,
  async plan(given, context) {
    const { manager } = await packagesOf(context);
    const [names, holds] = [namesOf(requestsOf(manager, { ...given, version: undefined })), await manager.holds()];
    const others = given.replace ? [...holds].filter((name) => !names.includes(name)) : [];
    return planHolds(
      manager,
      names.filter((name) => !holds.has(name)),
      others,
    );
  },
});

export const unheld = defineState({
  summary: 'Keep packages free of a hold.',
  args: { ...holdArgs, all: arg.flag('Lift every hold.') },
  place: inTheSystem,
  async plan(given, context) {
    const { manager } = await packagesOf(context);
    const names = namesOf(requestsOf(manager, { ...given, version: undefined }));
    return planHolds(
      manager,
      [],
      [...(await manager.holds())].filter((name) => given.all || names.includes(name)),
    );
  },
});
