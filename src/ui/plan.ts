import { printable } from '../base/diagnostics/printable.ts';
import { firstFew } from '../base/diagnostics/wording.ts';
import type { PlannedQube, ProvisionPlan } from '../dom0/plan/provision-plan.ts';

function qubeStep({ name, states, certain, isNew, changed, waitsFor, starts }: PlannedQube): string[] {
  const assigned = [...states, ...(certain ? [] : ['whatever its grains match'])];
  return [
    `${name}${isNew ? ' (new)' : ''}: ${assigned.join(', ')}`,
    ...(changed ? [changed.length > 0 ? `differs in: ${firstFew(changed, 5)}` : 'only if its template changes'] : []),
    ...(waitsFor.length > 0 ? [`waits for ${waitsFor.join(', ')}`] : []),
    starts.length > 0 ? `starts ${starts.join(', ')}` : 'is running already',
  ];
}

/** The steps of a provision, numbered in an order in which they can run. */
export function planText({ dom0, qubes, last }: ProvisionPlan): string {
  const inDom0 = (states: readonly string[]): string[][] => (states.length > 0 ? [[`dom0: ${states.join(', ')}`]] : []);
  const steps = [...inDom0(dom0), ...qubes.map(qubeStep), ...inDom0(last)];
  const lines = steps.map((step, index) => `${String(index + 1).padStart(2)}. ${step.join('\n      ')}\n`);
  return printable(lines.join('') || 'Nothing would be applied.\n');
}
