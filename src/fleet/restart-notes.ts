import { getFeature } from '../qubesd/features.ts';
import { listQubes } from '../qubesd/qubes.ts';
import type { Value } from '../render/python/value.ts';
import { reportedStates } from '../transport/report.ts';
import type { Dispatch } from './qube-job.ts';

async function runningOn({ inventory, power }: Dispatch, template: string): Promise<string[]> {
  const found: string[] = [];
  for (const { name, klass, state } of await listQubes(inventory.admin)) {
    if (state === 'Halted' || !inventory.qubes.has(name) || power.willHalt(name)) continue;
    if (!['AppVM', 'DispVM'].includes(klass) || !(await inventory.chain(name, 'template')).includes(template)) continue;
    if (!(await getFeature(inventory.admin, name, 'internal'))) found.push(name);
  }
  return found;
}

/** Who will not see what has just changed in a template or a disposable template. */
export async function restartNotes(dispatch: Dispatch, name: string, report: Value): Promise<string[]> {
  const { inventory, power } = dispatch;
  if (inventory.qubes.get(name)?.klass !== 'TemplateVM' && !(await inventory.links(name)).isDisposableTemplate)
    return [];
  if (!reportedStates(report)?.some(({ changed, result }) => changed && result !== null)) return [];
  const running = await runningOn(dispatch, name);
  return [
    ...(power.willHalt(name)
      ? []
      : [`${name} is left running, and the qubes on it see its changes only after it halts`]),
    ...(running.length === 0 ? [] : [`restart to see the changes in ${name}: ${running.join(', ')}`]),
  ];
}
