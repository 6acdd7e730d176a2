import type { Value } from '../../base/python/value.ts';
import { getFeature } from '../../qubesd/features.ts';
import { findQube, listQubes, type Qube } from '../../qubesd/qubes.ts';
import type { Dispatch } from '../job/qube-job.ts';
import { isServiceQube } from '../power/restart-services.ts';
import { reportedStates } from './reported-states.ts';

async function runningOn({ run, inventory, power }: Dispatch, template: string): Promise<string[]> {
  const found: string[] = [];
  for (const { name, klass, state } of await listQubes(inventory.admin)) {
    if (state === 'Halted' || !inventory.qubes.has(name) || power.willHalt(name)) continue;
    if (!['AppVM', 'DispVM'].includes(klass) || !(await inventory.chain(name, 'template')).includes(template)) continue;
    if (run.options.applyToSys && state === 'Running' && (await isServiceQube(inventory, name))) continue;
    if (!(await getFeature(inventory.admin, name, 'internal'))) found.push(name);
  }
  return found;
}

/** Who will not see what has just changed in a template, and that a disposable's changes go with it. */
export async function persistenceNotes(
  dispatch: Dispatch,
  { name, klass }: Qube,
  report: Value,
  isRebuilt = false,
): Promise<string[]> {
  const { inventory, power } = dispatch;
  if (!isRebuilt && !reportedStates(report)?.some(({ changed, result }) => changed && result !== null)) return [];
  const { template, isDisposableTemplate, isTemporary } = await inventory.links(name);
  if (klass !== 'DispVM' && klass !== 'TemplateVM' && !isDisposableTemplate) return [];
  const state = (await findQube(inventory.admin, name))?.state ?? 'Halted';
  if (klass === 'DispVM') {
    if (isTemporary && state !== 'Halted') return [];
    const when = state === 'Halted' ? 'has halted again, and its changes are lost' : 'loses its changes when it halts';
    return [`this disposable ${when}; make them in ${template}, or in the template of that`];
  }
  const isLeft = state !== 'Halted' && !power.willHalt(name);
  const running = await runningOn(dispatch, name);
  return [
    ...(isLeft ? [`${name} is left running, and the qubes on it see its changes only after it halts`] : []),
    ...(running.length === 0 ? [] : [`restart to see the changes in ${name}: ${running.join(', ')}`]),
  ];
}
