import { isQubesdError, type AdminClient } from './client.ts';

export interface Qube {
  readonly name: string;
  /** `AdminVM`, `TemplateVM`, `AppVM`, `StandaloneVM`, `DispVM` or `RemoteVM`. */
  readonly klass: string;
  /** `Halted`, `Running`, `Paused`, `Transient` and so on. */
  readonly state: string;
  readonly uuid?: string;
}

export const MAX_NAME_LENGTH = 31;

export function isQubeName(name: string): boolean {
  const reserved = ['none', 'default', 'Domain-0'].includes(name) || name.endsWith('-dm');
  return /^[a-zA-Z][\w.-]*$/.test(name) && name.length <= MAX_NAME_LENGTH && !reserved;
}

export function linesOf(body: string): string[] {
  return body.split('\n').filter((line) => line !== '');
}

export function pairsOf(words: readonly string[]): Map<string, string> {
  return new Map(words.map((word) => [word.slice(0, word.indexOf('=')), word.slice(word.indexOf('=') + 1)]));
}

function parseQube(line: string): Qube {
  const [name = '', ...words] = line.split(' ');
  const fields = pairsOf(words);
  return { name, klass: fields.get('class') ?? '', state: fields.get('state') ?? '', uuid: fields.get('uuid') };
}

/** Every qube, dom0 first. */
export async function listQubes(admin: AdminClient): Promise<Qube[]> {
  return linesOf(await admin.call('admin.vm.List')).map(parseQube);
}

export async function findQube(admin: AdminClient, name: string): Promise<Qube | undefined> {
  if (!isQubeName(name)) return undefined;
  try {
    return linesOf(await admin.call('admin.vm.List', name))
      .map(parseQube)
      .find((qube) => qube.name === name);
  } catch (error) {
    if (isQubesdError(error, 'QubesVMNotFoundError')) return undefined;
    throw error;
  }
}
