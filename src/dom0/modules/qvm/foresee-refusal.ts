import { QctlError, type Diagnostic } from '../../../base/diagnostics/diagnostic.ts';
import { str } from '../../../base/python/repr.ts';
import type { Value } from '../../../base/python/value.ts';
import type { StateContext } from '../../../engine/context/define-state.ts';
import { linesOf, type Qube } from '../../../qubesd/qubes.ts';
import { propertiesOf } from './property-edits.ts';
import { foreseenLabels } from './states/label.ts';
import { adminOf, subjectOf } from './subject.ts';
import { isNamedByCommand, labelFault, linkFault, qubeNamedBy, TRUE, valueFault } from './values.ts';

type OwnerQube = Pick<Qube, 'name' | 'klass'>;

async function faultOf(
  context: StateContext,
  owner: OwnerQube,
  key: string,
  value: Value,
): Promise<Diagnostic | undefined> {
  if (key === 'label') {
    const labels = linesOf(await adminOf(context).call('admin.label.List'));
    return labelFault(str(value), [...labels, ...context.memo.of(foreseenLabels)]);
  }
  const named = qubeNamedBy(key, value);
  if (named === undefined) return valueFault(key, value);
  if (isNamedByCommand(context.state.lowstate, named)) return undefined;
  const qube = await subjectOf(context, named);
  const properties = new Map([...(await propertiesOf(qube)), ...(qube.edited ?? [])]);
  const isOn = (property: string): boolean => TRUE.test(properties.get(property)?.value ?? '');
  const facts = { providesNetwork: isOn('provides_network'), isDisposableTemplate: isOn('template_for_dispvms') };
  return linkFault(owner, key, named, { klass: qube.klass, ...facts });
}

/** In a dry run, throws for a property that qubesd would refuse. A real run hears it from qubesd. */
export async function foreseeRefusal(
  context: StateContext,
  owner: OwnerQube,
  key: string,
  value: Value,
): Promise<void> {
  // `qvm.vm` and a prereq look ahead in a real run too, and must not keep it from the changes that come first.
  const fault = context.test && context.settings.flag('test') && (await faultOf(context, owner, key, value));
  if (fault) throw new QctlError(fault.message, { hint: fault.hint, location: context.state.low.originOf(key) });
}
