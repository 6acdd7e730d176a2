import type { ArgValues } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { defineState, inTheSystem } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome, type Plan } from '../../../engine/context/plan.ts';
import { packagesOf } from '../../../system/packages/packages.ts';
import { removeArgs } from '../args.ts';
import { removable, removePackages, type Removal } from '../remove.ts';
import { namesOf, requestsOf } from '../requests.ts';

const NOTHING_TO_DO = {
  remove: 'All specified packages are already absent',
  purge: 'None of the targeted packages are installed or partially installed',
};

async function planRemoval(action: Removal, given: ArgValues<typeof removeArgs>, context: Context): Promise<Plan> {
  const packages = await packagesOf(context);
  const requests = requestsOf(packages.manager, given);
  const targets = await removable(packages, action, requests, given);
  if (targets.length === 0) return unchanged(NOTHING_TO_DO[action]);

  const names = [...new Set(namesOf(targets))].sort();
  const apply = async (): Promise<Outcome> => {
    const { changes, failure } = await removePackages(packages, action, targets, given);
    if (failure) return failed(`${failure}\nCould not ${action} ${names.join(', ')}.`, changes);
    const left = namesOf(await removable(packages, action, requests, given));
    if (left.length > 0) return failed(`The following packages failed to ${action}: ${left.join(', ')}.`, changes);
    return { changes, comment: `All targeted packages were ${action}d.` };
  };
  const planned = Object.fromEntries(names.map((name) => [name, { old: '', new: `${action}d` }]));
  return change(planned, apply, { would: `The following packages will be ${action}d: ${names.join(', ')}.` });
}

export const removed = defineState({
  summary: 'Keep packages uninstalled, or only the versions of them that are given.',
  args: removeArgs,
  place: inTheSystem,
  plan: (given, context) => planRemoval('remove', given, context),
});

export const purged = defineState({
  summary: 'Keep packages uninstalled and, with apt, their configuration files gone too.',
  details: 'With pacman, as in Salt, what depends on them goes too, and so does what only they needed.',
  args: removeArgs,
  place: inTheSystem,
  plan: (given, context) => planRemoval('purge', given, context),
});
