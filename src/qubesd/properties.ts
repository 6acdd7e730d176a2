import type { AdminClient } from './client.ts';
import { linesOf } from './qubes.ts';

export interface Property {
  /** The value follows the template or a global setting. */
  readonly inherited: boolean;
  /** `str`, `int`, `bool`, `vm` or `label`. */
  readonly type: string;
  /** Empty for None. */
  readonly value: string;
}

function parseProperty(text: string): Property {
  const [, inherited, type = 'str', value = ''] = /^default=(\w+) type=(\w+) ?(.*)$/s.exec(text) ?? [];
  return { inherited: inherited === 'True', type, value };
}

function parseAll(body: string, wanted?: readonly string[]): Map<string, Property> {
  const properties = new Map<string, Property>();
  for (const line of linesOf(body)) {
    const name = line.slice(0, line.indexOf(' '));
    if (wanted && !wanted.includes(name)) continue;
    const text = line
      .slice(name.length + 1)
      .replace(/\\([\\n])/g, (_, letter: string) => (letter === 'n' ? '\n' : '\\'));
    properties.set(name, parseProperty(text));
  }
  return properties;
}

export async function getProperty(admin: AdminClient, qube: string, name: string): Promise<Property> {
  return parseProperty(await admin.call('admin.vm.property.Get', qube, name));
}

/** All of a qube's properties, or the wanted ones that it has. Either is one call. */
export async function getProperties(
  admin: AdminClient,
  qube: string,
  wanted?: readonly string[],
): Promise<Map<string, Property>> {
  return parseAll(await admin.call('admin.vm.property.GetAll', qube), wanted);
}

export async function getGlobalProperties(admin: AdminClient): Promise<Map<string, Property>> {
  return parseAll(await admin.call('admin.property.GetAll'));
}

/** An empty value sets None. */
export async function setProperty(admin: AdminClient, qube: string, name: string, value: string): Promise<void> {
  await admin.call('admin.vm.property.Set', qube, name, value);
}
