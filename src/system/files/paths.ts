import path from 'node:path';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { Attributes, FileInfo, Host } from '../../engine/host/host.ts';

/** Python's `os.path.expanduser`, for the host's users. */
export async function expandHome(host: Host, name: string): Promise<string> {
  const [prefix, user] = /^~([^/]*)/.exec(name) ?? [];
  if (prefix === undefined) return name;
  const home = (user ? undefined : host.facts.environment.HOME) ?? (await host.user(user || host.facts.uid))?.home;
  return home === undefined ? name : home.replace(/\/$/, '') + name.slice(prefix.length) || '/';
}

/** The path that a state's `name` stands for. */
export async function absolutePath(host: Host, name: string): Promise<string> {
  const expanded = await expandHome(host, name);
  if (path.isAbsolute(expanded)) return expanded;
  throw new QctlError(`Specified file ${name} is not an absolute path`, {
    hint: "Give the full path as the state's ID or as its name.",
  });
}

export async function isFolder(host: Host, name: string): Promise<boolean> {
  return (await host.stat(name, { follow: true }))?.kind === 'directory';
}

export interface Destination {
  /** Where the name leads once links are followed. */
  readonly file: string;
  readonly found: FileInfo | undefined;
  readonly isLink: boolean;
}

export async function followLinks(host: Host, name: string, { willRead = false } = {}): Promise<Destination> {
  const found = await host.stat(name, { willRead });
  if (found?.kind !== 'link') return { file: name, found, isLink: false };
  const file = await host.realpath(name);
  return { file, found: await host.stat(file, { willRead }), isLink: true };
}

/** Makes a folder and any missing parents, each with the same attributes. */
export async function makeFolders(host: Host, folder: string, attributes: Attributes = {}): Promise<void> {
  if (await isFolder(host, folder)) return;
  if (path.dirname(folder) !== folder) await makeFolders(host, path.dirname(folder), attributes);
  try {
    await host.mkdir(folder, attributes);
  } catch (error) {
    // Files that are written side by side may need the same folder.
    if (!(await isFolder(host, folder))) throw error;
  }
}

/**
 * Makes the folder that is to hold `name` if `makedirs` allows it, and fails if it is missing otherwise.
 * This belongs to applying: in a dry run, an earlier state may not have made the folder yet.
 */
export async function requireParent(
  host: Host,
  name: string,
  makedirs: boolean,
  attributes?: Attributes,
): Promise<void> {
  const parent = path.dirname(name);
  if (makedirs) return makeFolders(host, parent, attributes);
  if (await isFolder(host, parent)) return;
  throw new QctlError(`Parent directory not present: ${parent} is needed for ${name}`, {
    hint: 'Set makedirs: True, or require a state that makes it.',
  });
}

/** What is at a path as a user wrote it. */
export async function statOf(host: Host, name: string, follow = true): Promise<FileInfo | undefined> {
  return name === '' ? undefined : host.stat(await expandHome(host, name), { follow });
}
