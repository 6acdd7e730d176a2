import type { Data } from '../../../base/python/data.ts';
import { change, failed, unchanged, type Outcome, type Plan } from '../../../engine/context/plan.ts';
import { failureOf } from '../../../system/tool.ts';
import type { Fstab } from '../fstab.ts';

/** One part of a change. `what` completes "would be" and "was". */
export interface MountStep {
  readonly what: string;
  /** Gives its changes. */
  readonly take: () => Promise<Record<string, Data>>;
}

/** Stops at the first step that fails, and still reports those before it. */
export function planSteps(name: string, steps: readonly MountStep[], ifNone: string): Plan {
  if (steps.length === 0) return unchanged(ifNone);
  const what = steps.map((step) => step.what).join(', and ');
  async function apply(): Promise<Outcome> {
    const changes: Record<string, Data> = {};
    for (const step of steps) {
      const problem = await failureOf(async () => Object.assign(changes, await step.take()));
      if (problem) return failed(problem, changes);
    }
    return { changes, comment: Object.keys(changes).length > 0 ? `${name} was ${what}` : ifNone };
  }
  return change({}, apply, { would: `${name} would be ${what}` });
}

export function storing(
  { verdict, write }: ReturnType<Fstab['placing']>,
  config: string,
  ifChanged = 'update',
): MountStep[] {
  if (verdict === 'present') return [];
  const [what, persist] = verdict === 'new' ? [`added to ${config}`, 'new'] : [`updated in ${config}`, ifChanged];
  return [{ what, take: () => write().then(() => ({ persist })) }];
}
