import fs from 'node:fs';
import path from 'node:path';
import type { Attributes, Host } from '../../engine/host/host.ts';
import { describe, listFolder } from './read.ts';
import { native } from './system-call.ts';

/** Entries that are being made beside the paths that they will replace. */
const unfinished = new Set<string>();

export function removeUnfinished(): void {
  for (const draft of unfinished) removeTree(draft);
}

/** The folders that have been searched for the drafts of killed runs. */
const swept = new Set<string>();

function removeAbandoned(folder: string): void {
  if (swept.has(folder)) return;
  swept.add(folder);
  try {
    for (const name of fs.readdirSync(native(folder))) {
      const writer = /^\.qctl-(\d+)-[\da-z]+$/.exec(name)?.[1];
      const found = writer && !fs.existsSync(`/proc/${writer}`) ? describe(`${folder}/${name}`) : undefined;
      if (found && (found.kind !== 'directory' || found.uid === process.geteuid?.())) removeTree(`${folder}/${name}`);
    }
  } catch {
    // A folder may be open to writing and not to reading. What else is wrong with it, the write will say.
  }
}

/** A new name in a folder, which a later run knows to remove should this one be killed. */
export function draftIn(folder: string): string {
  removeAbandoned(folder);
  return `${folder.replace(/\/$/, '')}/.qctl-${process.pid}-${Math.random().toString(36).slice(2)}`;
}

/** Gives `work` a name beside the file, and removes whatever has that name afterwards. */
export async function withDraft(file: string, work: (draft: string) => Promise<void> | void): Promise<void> {
  const draft = draftIn(path.dirname(file));
  unfinished.add(draft);
  try {
    await work(draft);
  } finally {
    unfinished.delete(draft);
    removeTree(draft);
  }
}

/** Has `make` build the new entry under another name, so that the path is either as it was or whole. */
export function replace(file: string, make: (draft: string) => void): Promise<void> {
  return withDraft(file, (draft) => {
    make(draft);
    fs.renameSync(native(draft), native(file));
  });
}

export function changeAttributes(file: string, attributes: Parameters<Host['setAttributes']>[1]): void {
  const { uid, gid, mode, atime, mtime } = attributes;
  const before = fs.lstatSync(native(file));
  if (uid !== undefined || gid !== undefined) fs.lchownSync(native(file), uid ?? -1, gid ?? -1);
  if (mode !== undefined && !before.isSymbolicLink()) fs.chmodSync(native(file), mode);
  if (atime === undefined && mtime === undefined) return;
  fs.lutimesSync(native(file), atime ?? before.atimeMs / 1e3, mtime ?? before.mtimeMs / 1e3);
}

export function makeFolder(folder: string, attributes: Attributes): void {
  fs.mkdirSync(native(folder), attributes.mode ?? 0o777);
  try {
    changeAttributes(folder, attributes);
  } catch (error) {
    fs.rmdirSync(native(folder));
    throw error;
  }
}

export function removeTree(file: string, kind = describe(file)?.kind): void {
  if (kind === undefined) return;
  if (kind !== 'directory') return fs.unlinkSync(native(file));
  for (const entry of listFolder(file)) removeTree(`${file}/${entry.name}`, entry.kind);
  fs.rmdirSync(native(file));
}
