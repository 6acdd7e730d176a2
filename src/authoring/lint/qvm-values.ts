import { QctlError, type Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import { checkFeature } from '../../dom0/modules/qvm/feature-edits.ts';
import { parseDevice } from '../../dom0/modules/qvm/states/devices.ts';
import { propertyName } from '../../dom0/modules/qvm/states/prefs.ts';
import { checkTag } from '../../dom0/modules/qvm/states/tags.ts';
import { checkNewName } from '../../dom0/modules/qvm/subject.ts';
import { valueFault } from '../../dom0/modules/qvm/values.ts';
import { hasSlot } from '../../engine/apply/slots.ts';
import type { Chunk } from '../../engine/compile/compile.ts';
import { pairsOf } from '../../engine/context/pairs.ts';
import { ownArguments } from '../../engine/context/runner-args.ts';
import { normaliseRule } from '../../qubesd/firewall.ts';

/** A property that a state gives its qube. */
export interface GivenProperty {
  readonly key: string;
  /** The argument, as it is spelled. */
  readonly written: string;
  readonly value: Value;
}

const NEEDS_A_QUBE = /^(present|clone|template_installed|prefs|tags|features|service|firewall|devices|start)$/;
const OF_PRESENT = new Map(Object.entries({ label: 'label', template: 'template', mem: 'memory', vcpus: 'vcpus' }));

export function propertiesGiven({ fun, low }: Chunk): GivenProperty[] {
  return [...ownArguments(low)].flatMap(([name, value]) => {
    const written = str(name);
    const key = fun === 'prefs' ? propertyName(written) : fun === 'present' ? OF_PRESENT.get(written) : undefined;
    return key === undefined || hasSlot(value) || (fun === 'present' && !value) ? [] : [{ key, written, value }];
  });
}

/** What is wrong with the values of one `qvm` state, whichever qubes there are. */
export function valueFaults(chunk: Chunk): Diagnostic[] {
  const { fun, name, low } = chunk;
  const faults: Diagnostic[] = [];
  const locate = (key: string, { message, hint }: Diagnostic): void =>
    void faults.push({ message, hint, location: low.originOf(key) ?? chunk.location });
  function check(key: string, test: () => unknown): void {
    try {
      if (!hasSlot(low.get(key) ?? null)) test();
    } catch (error) {
      if (!(error instanceof QctlError)) throw error;
      locate(key, error);
    }
  }
  const eachWord = (keys: readonly string[], test: (word: string) => unknown): void =>
    keys.forEach((key) => [low.get(key) ?? []].flat().forEach((word) => check(key, () => test(str(word)))));
  const eachPair = (keys: readonly string[], test: (name: string, value: Value) => unknown): void =>
    keys.forEach((key) => pairsOf(low.get(key) ?? [])?.forEach((pair) => check(key, () => test(...pair))));

  if (NEEDS_A_QUBE.test(fun) && !hasSlot(name)) check('name', () => checkNewName(name));
  for (const { key, written, value } of propertiesGiven(chunk)) {
    // The declaration of `qvm.present` has refused what is no number.
    const fault = fun === 'present' && typeof value !== 'number' ? undefined : valueFault(key, value);
    if (fault) locate(written, fault);
  }
  if (fun === 'firewall') eachWord(['set'], normaliseRule);
  if (fun === 'tags') eachWord(['add', 'present', 'set'], checkTag);
  if (fun === 'devices') eachPair(['attach', 'detach'], parseDevice);
  if (fun === 'features') eachPair(['set'], (feature, value) => checkFeature(feature, str(value)));
  if (fun === 'features' || fun === 'service') {
    eachWord(['enable', 'disable', 'default', ...(fun === 'service' ? ['set'] : [])], (word) => checkFeature(word, ''));
  }
  return faults;
}
