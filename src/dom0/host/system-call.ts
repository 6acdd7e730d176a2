import fs from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { decodeText, encodeText } from '../../base/python/text.ts';
import { cannot } from '../../engine/host/errors.ts';

/** Linux's flag for a handle on a file that is neither read nor written through it. */
export const O_PATH = 0o10000000;

/** A path as the kernel wants it. A lone surrogate stands for a byte that is not UTF-8. */
export function native(path: string): string | Buffer {
  return /[\ud800-\udfff]/u.test(path) ? encodeText(path) : path;
}

export function nameOf(bytes: Buffer): string {
  const name = bytes.toString();
  return name.includes('\uFFFD') ? decodeText(bytes) : name;
}

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}

export function mayAccess(path: string, mode: number): boolean {
  try {
    fs.accessSync(path, mode);
    return true;
  } catch {
    return false;
  }
}

let reasons: ReturnType<typeof getSystemErrorMap> | undefined;

/** Does the work, and words a failure of the system as a `HostError`. */
export async function attempt<T>(action: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    // A TypeError that has a code is Node's refusal of a name or an address. One that has none is a bug.
    const isBug = (error instanceof TypeError || error instanceof ReferenceError) && codeOf(error) === undefined;
    if (isBug || error instanceof QctlError || !(error instanceof Error)) throw error;
    const { errno, code } = error as NodeJS.ErrnoException;
    const reason = (reasons ??= getSystemErrorMap()).get(errno ?? 0)?.[1] ?? error.message;
    throw cannot(action, reason.charAt(0).toUpperCase() + reason.slice(1), code);
  }
}

export function withFile<T>(path: string, flags: number, work: (descriptor: number) => T): T {
  const descriptor = fs.openSync(native(path), flags);
  try {
    return work(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}
