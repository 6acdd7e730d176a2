import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { str } from '../../../base/python/repr.ts';
import type { Value } from '../../../base/python/value.ts';
import { getProperties, setProperty, type Property } from '../../../qubesd/properties.ts';
import { linesOf, listQubes } from '../../../qubesd/qubes.ts';
import { noteManaged } from '../../history/recording-admin.ts';
import { ownValue } from '../../history/settings.ts';
import type { Edit } from './edits.ts';
import type { SubjectQube } from './subject.ts';

export const INHERITED = '*default*';

const MAY_BE_NONE = new Set(['netvm', 'guivm', 'audiovm', 'default_dispvm', 'management_dispvm', 'devices_denied']);

/** The qube's properties; for one that a dry run only foresees, those that are known. */
export async function propertiesOf(qube: SubjectQube): Promise<Map<string, Property>> {
  const properties = qube.readFrom ? await getProperties(qube.admin, qube.readFrom) : new Map<string, Property>();
  for (const [key, value] of qube.properties ?? []) {
    properties.set(key, { inherited: false, value, type: /^\d+$/.test(value) ? 'int' : 'str' });
  }
  return properties;
}

/** The names of its properties. For one that a dry run only foresees, a qube of its class answers. */
export async function propertyNamesOf({ admin, readFrom, klass }: SubjectQube): Promise<string[]> {
  const others = readFrom ? [] : (await listQubes(admin)).filter((qube) => qube.klass !== 'AdminVM');
  const model = readFrom ?? (others.find((qube) => qube.klass === klass) ?? others[0])?.name;
  return linesOf(await admin.call('admin.vm.property.List', model));
}

/** A property as Qubes' states report it. */
export function shownValue({ inherited, type, value }: Property): Value {
  if (inherited) return INHERITED;
  if (value === '') return type === 'str' ? '' : null;
  return type === 'int' ? Number(value) : type === 'bool' ? value === 'True' : value;
}

export function sameValue({ type, value }: Property, text: string): boolean {
  if (type === 'int' && /^\d+$/.test(text) && value !== '') return Number(text) === Number(value);
  if (type !== 'bool') return text === value;
  return (value === 'True' ? /^(1|yes|true|on)$/i : /^(0|no|false|off)$/i).test(text);
}

/** Asking for the value that a property only inherits is a change: it pins the value. */
export function propertyEdit(
  qube: SubjectQube,
  properties: ReadonlyMap<string, Property>,
  key: string,
  given: Value,
): Edit[] {
  const found = properties.get(key);
  if (!found && qube.readFrom === qube.name)
    throw new QctlError(`${qube.name} (${qube.klass}) has no property '${key}'`);
  const current = found ?? { inherited: true, type: 'str', value: '' };
  if (found) noteManaged(qube.admin, { qube: qube.name, kind: 'property', name: key }, ownValue(found));
  const wanted =
    (MAY_BE_NONE.has(key) || current.type === 'vm') && typeof given === 'string' && /^(none)?$/i.test(given)
      ? null
      : given;
  const edit = { key, old: shownValue(current), new: wanted };
  if (wanted === INHERITED) {
    return current.inherited
      ? []
      : [{ ...edit, apply: () => qube.admin.call('admin.vm.property.Reset', qube.name, key) }];
  }
  const text = wanted === null ? '' : str(wanted);
  if (!current.inherited && sameValue(current, text)) return [];
  return [{ ...edit, apply: () => setProperty(qube.admin, qube.name, key, text) }];
}
