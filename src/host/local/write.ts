import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { Attributes, Content, Host } from '../host.ts';
import { describe, listFolder, piecesOf } from './read.ts';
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
      if (writer && !fs.existsSync(`/proc/${writer}`)) fs.unlinkSync(native(`${folder}/${name}`));
    }
  } catch {
    // A folder may be open to writing and not to reading. What else is wrong with it, the write will say.
  }
}

/** Has `make` build the new entry under another name, so that the path is either as it was or whole. */
export async function replace(file: string, make: (draft: string) => Promise<void> | void): Promise<void> {
  removeAbandoned(path.dirname(file));
  const draft = `${path.dirname(file)}/.qctl-${process.pid}-${Math.random().toString(36).slice(2)}`;
  unfinished.add(draft);
  try {
    await make(draft);
    fs.renameSync(native(draft), native(file));
  } finally {
    unfinished.delete(draft);
    removeTree(draft);
  }
}

/** Node cannot reach extended attributes, among which are the SELinux label and the ACL. Not every file system has them. */
function copyExtendedAttributes(from: string, to: string): void {
  const preserve = fs.existsSync('/sys/fs/selinux/enforce') ? 'mode,xattr,context' : 'mode,xattr';
  spawnSync('/bin/cp', ['--attributes-only', `--preserve=${preserve}`, '--', from, to], { stdio: 'ignore' });
}

export function writeFile(file: string, content: Content, attributes: Attributes, umask: number): Promise<void> {
  return replace(file, async (draft) => {
    const found = describe(file);
    const old = found?.kind === 'file' ? found : undefined;
    const descriptor = fs.openSync(native(draft), 'wx', 0o600);
    try {
      const pieces =
        content instanceof Uint8Array ? [content] : 'copyOf' in content ? piecesOf(content.copyOf) : content;
      for await (const piece of pieces) fs.writeFileSync(descriptor, piece);
      // The owner comes first: changing it clears setuid, and the old mode must not apply to the wrong group.
      fs.fchownSync(descriptor, attributes.uid ?? old?.uid ?? -1, attributes.gid ?? old?.gid ?? -1);
      if (old) copyExtendedAttributes(file, draft);
      fs.fchmodSync(descriptor, attributes.mode ?? old?.mode ?? 0o666 & ~umask);
      // Without this, a power cut could leave an empty file where a whole one was.
      if (old) fs.fdatasyncSync(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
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
