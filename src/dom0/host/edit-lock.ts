import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { changedMeanwhile } from '../../engine/host/errors.ts';
import { retryEdit } from '../../engine/host/retry-edit.ts';
import { describe, readFile, resolveLinks } from './read.ts';
import { codeOf, native } from './system-call.ts';

/** Keeps other runs from editing in the file's folder meanwhile. Node has no flock, but a socket's name has one holder. */
export async function exclusively<T>(file: string, work: () => T | Promise<T>): Promise<T> {
  const { dev, ino } = fs.statSync(native(path.dirname(file)));
  const lock = net.createServer().listen(`\0qctl-edit-${dev}-${ino}`);
  await once(lock, 'listening').catch((error: unknown) => {
    throw codeOf(error) === 'EADDRINUSE' ? changedMeanwhile(file) : error;
  });
  try {
    return await work();
  } finally {
    lock.close();
  }
}

/** Zeros may be the room that another run has just taken for an edit in place, so such a file is read again after it. */
export async function readBetweenEdits(file: string): Promise<Buffer> {
  const bytes = readFile(file);
  if (!bytes.includes(0) || describe(file, true)?.kind !== 'file') return bytes;
  return retryEdit(() => exclusively(resolveLinks(file), () => readFile(file)));
}
