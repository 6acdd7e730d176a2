import { INHERITED } from '../../dom0/modules/qvm/property-edits.ts';
import type { DeviceAssignment } from '../../qubesd/devices.ts';
import type { Property } from '../../qubesd/properties.ts';
import type { ExportedQube } from './machine.ts';
import { chosenFeatures, chosenProperties, chosenTags, INSTALLED_QUBES, STOCK_GIB } from './set-by-qubes.ts';
import type { ExportedTree } from './tree.ts';
import { filled, items, state, type Entry, type ExportedScalar } from './yaml.ts';

// One qube's settings as the arguments of states. `parent` is the template of a disposable, whose settings it is born with.

const SERVICE = 'service.';
const [MIB, GIB] = [2 ** 20, 2 ** 30];

export function propertyValue(
  tree: ExportedTree,
  qube: string,
  key: string,
  { type, value }: Property,
): ExportedScalar {
  if (type === 'bool') return value === 'True';
  if (type === 'int' && value !== '') return Number(value);
  return type === 'vm' ? value || 'none' : tree.valueOf(qube, key, value);
}

/** A state reads `None` as no qube, in any case. */
export function cannotBeNamed(tree: ExportedTree, owner: string, key: string, { type, value }: Property): boolean {
  if (type !== 'vm' || !/^none$/i.test(value)) return false;
  tree.warnings.push(`the ${key} of ${owner} is left out: a state would read the name '${value}' as no qube`);
  return true;
}

export function prefsOf(tree: ExportedTree, qube: ExportedQube, parent?: ExportedQube): Entry[] {
  const { name, klass, properties } = qube;
  const bornBlack = klass === 'TemplateVM' || klass === 'AdminVM';
  const own = chosenProperties(qube).filter(
    ([key, value]) =>
      !(bornBlack && key === 'label' && value === 'black') && !cannotBeNamed(tree, name, key, properties.get(key)!),
  );
  const born = new Set([
    ...(parent?.settings.properties.keys() ?? []),
    ...(INSTALLED_QUBES.get(name)?.properties ?? []),
  ]);
  const unset = [...born].filter(
    (key) => properties.get(key)?.inherited && !/^(backup_timestamp|installed_by_rpm)$/.test(key),
  );
  const rank = ([key]: Entry): number => ['netvm', 'label', 'template'].indexOf(key);
  return [
    ...own.map(([key]): Entry => [key, propertyValue(tree, name, key, properties.get(key)!)]),
    ...unset.map((key): Entry => [key, INHERITED]),
  ].sort((a, b) => rank(b) - rank(a));
}

export function deviceOf({ deviceClass, backend, port, deviceId, mode, options }: DeviceAssignment): Entry {
  const key = [deviceClass, backend, port, ...(deviceId === '*' ? [] : [deviceId])].join(':');
  return [key, items([...(mode === 'required' ? [] : [['mode', mode] as const]), ...options])];
}

function featureActions(tree: ExportedTree, qube: ExportedQube, parent?: ExportedQube): Entry[] {
  const { name, settings } = qube;
  const born = new Set([
    ...(parent ? chosenFeatures(parent).keys() : []),
    ...(INSTALLED_QUBES.get(name)?.features ?? []),
    ...(settings.properties.get('provides_network') === 'True' ? ['servicevm'] : []),
  ]);
  const features = [...chosenFeatures(qube)];
  const switches = {
    enable: features.flatMap(([key, value]) => (value === '1' ? key : [])),
    disable: features.flatMap(([key, value]) => (value === '' ? key : [])),
    default: [...born].filter((key) => !settings.features.has(key)),
  };
  const lists = (pick: (key: string) => string | string[]): Entry[] =>
    Object.entries(switches).map(([list, keys]) => [list, keys.flatMap(pick)]);
  const set = features
    .filter(([, value]) => value !== '1' && value !== '')
    .map(([key, value]): Entry => [key, tree.valueOf(name, key, value)]);
  return [
    ['service', items(filled(lists((key) => (key.startsWith(SERVICE) ? key.slice(SERVICE.length) : []))))],
    ['features', items(filled([...lists((key) => (key.startsWith(SERVICE) ? [] : key)), ['set', items(set)]]))],
  ];
}

/** The actions of `qvm.vm` that name no other qube. */
export function plainActions(tree: ExportedTree, qube: ExportedQube, parent?: ExportedQube): Entry[] {
  const { name, settings } = qube;
  const isOpen = [qube, parent ?? qube].every((each) => each.settings.rules.join() === 'action=accept');
  // With no rule, all is dropped.
  const rules = settings.rules.length > 0 ? settings.rules : ['action=drop'];
  const del = parent ? chosenTags(parent).filter((tag) => !settings.tags.includes(tag)) : [];
  return [
    ...featureActions(tree, qube, parent),
    ['firewall', isOpen ? [] : items([['set', rules.map((rule) => tree.valueOf(name, 'firewall', rule))]])],
    ['tags', items(filled(Object.entries({ add: chosenTags(qube), del })))],
  ];
}

const sizeText = (bytes: number): ExportedScalar =>
  bytes % GIB === 0 ? `${bytes / GIB}GiB` : bytes % MIB === 0 ? `${bytes / MIB}MiB` : bytes;

/** The states for what `qvm.vm` has no action for. */
export function otherStates(tree: ExportedTree, { name, sizes, settings: { notes } }: ExportedQube): Entry[] {
  const grown = [...sizes]
    .filter(
      ([volume, bytes]) => STOCK_GIB[volume]?.includes(bytes / GIB) === false && bytes > STOCK_GIB[volume][0]! * GIB,
    )
    .map(([volume, bytes]): Entry => [volume, sizeText(bytes)]);
  const text = notes && tree.valueOf(name, 'notes', notes);
  return [
    ...(grown.length > 0 ? [state(`${name}-volumes`, 'qvm.volumes', [['name', name], ...grown])] : []),
    ...(text ? [state(`${name}-notes`, 'qvm.notes', Object.entries({ name, text }))] : []),
  ];
}
