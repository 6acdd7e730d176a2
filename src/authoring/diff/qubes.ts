import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import type { ForeseenQubes } from '../../dom0/modules/qvm/subject.ts';
import type { ReportedState } from '../../dom0/report/reported-states.ts';
import type { Qube } from '../../qubesd/qubes.ts';
import type { QubeDiff, SettingDiff } from './differences.ts';
import { entriesOf, fieldOf, itemsOf, textOf } from './fields.ts';

/** The qubes before and after dom0's dry run. */
export interface Fleets {
  readonly now: ReadonlyMap<string, Qube>;
  readonly foreseen: ForeseenQubes;
}

const SERVICE_VALUES = new Map(Object.entries({ Missing: null, Disabled: '', Enabled: '1' }));

const settingsIn = (changes: Value | undefined): SettingDiff[] =>
  entriesOf(changes).map(([name, sides]) => ({
    name,
    old: textOf(sides, 'old') ?? null,
    new: textOf(sides, 'new') ?? null,
  }));

function asFeature({ name, old, new: next }: SettingDiff): SettingDiff {
  const stored = (word: string | null): string | null =>
    word && SERVICE_VALUES.has(word) ? SERVICE_VALUES.get(word)! : word;
  return { name: `service.${name}`, old: stored(old), new: stored(next) };
}

/** A setting that two states change is shown once, from its first value to its last. */
function joined(settings: readonly SettingDiff[]): SettingDiff[] {
  const byName = new Map<string, SettingDiff>();
  for (const setting of settings)
    byName.set(setting.name, { ...setting, old: (byName.get(setting.name) ?? setting).old });
  return [...byName.values()];
}

function qubeDiff(name: string, states: readonly ReportedState[], { now, foreseen }: Fleets): QubeDiff {
  // `qvm.vm` files the changes of each of its actions under that action's name.
  const changes = states.flatMap((state) =>
    state.fn === 'qvm.vm' ? entriesOf(state.changes).map(([, inner]) => inner) : [state.changes],
  );
  const under = (key: string): Value[] =>
    changes.map((each) => fieldOf(each, key) ?? null).filter((each) => each !== null);
  const sides = (key: string): [Value | undefined, Value | undefined] => [
    fieldOf(under(key)[0], 'old'),
    fieldOf(under(key).at(-1), 'new'),
  ];
  const [before, after] = [now.get(name), foreseen.get(name)];
  const isNew = after && after.readFrom !== name;
  const [oldTags = [], newTags = []] = sides('qvm.tags').map((tags) => itemsOf(tags).map(str));
  const [oldRules, newRules] = sides('qvm.firewall').map((rules) => (rules ? str(rules).split('\n') : undefined));
  const named = (key: string, what: string): SettingDiff[] =>
    under(key)
      .flatMap(settingsIn)
      .map((setting) => ({ ...setting, name: `${what} ${setting.name}` }));
  const set = [
    ...under('qvm.create').flatMap(settingsIn),
    ...named('qvm.volumes', 'volume'),
    ...named('qvm.notes', 'notes'),
  ];
  const atBirth = [...((isNew && after.properties) || [])]
    .filter(([key]) => !set.some((setting) => setting.name === key))
    .map(([key, value]) => ({ name: key, old: null, new: value || null }));
  const power = { old: before?.state ?? 'Halted', new: after?.state ?? '' };
  return {
    name,
    action: after === null ? 'remove' : isNew ? 'create' : 'change',
    kind: isNew ? (textOf(under(name).at(-1), 'new') ?? after.klass) : undefined,
    properties: joined([...atBirth, ...set]),
    features: joined([
      ...under('qvm.features').flatMap(settingsIn),
      ...under('qvm.service').flatMap(settingsIn).map(asFeature),
    ]),
    devices: joined(under('qvm.devices').flatMap(settingsIn)),
    tags: {
      added: newTags.filter((tag) => !oldTags.includes(tag)),
      removed: oldTags.filter((tag) => !newTags.includes(tag)),
    },
    rules: oldRules && newRules && { old: oldRules, new: newRules },
    power: after && power.old !== power.new ? power : undefined,
  };
}

/** What these `qvm` states would change, qube by qube. */
export function qubeDiffs(states: readonly ReportedState[], fleets: Fleets): QubeDiff[] {
  return [...new Set(states.map(({ name }) => name))].map((name) =>
    qubeDiff(
      name,
      states.filter((state) => state.name === name),
      fleets,
    ),
  );
}

/** A state that only starts or halts a qube, which a later one puts back, does so in every run. */
export function isPassing({ fn, name, changed }: ReportedState, { now, foreseen }: Fleets): boolean {
  return (
    fn.startsWith('qvm.') &&
    fn !== 'qvm.run' &&
    !changed &&
    foreseen.get(name)?.state === (now.get(name)?.state ?? 'Halted')
  );
}
