import { openSync, readSync, renameSync, writeFileSync } from 'node:fs';
import { pack, textOf, unpack, type Archive } from './archive.ts';
import { compileChunk } from './chunks.ts';

/** An archive that starts at this offset of a file. The file stays open, so an upgrade cannot change it underneath. */
export function openArchive(file: string, start = 0): Archive {
  const descriptor = openSync(file, 'r');
  return unpack((offset, length) => {
    const bytes = Buffer.allocUnsafeSlow(length);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, start + offset));
  });
}

const cacheFileOf = (program: string): string => `${program.replace(/\.js$/, '')}.cache`;
const stampOf = (archive: Archive): string => `${textOf(archive, 'digest')} ${process.version} ${process.arch}`;

/** The compiled code beside the program, if it was made from this very build by this very Node. */
export function openCodeCache(program: string, archive: Archive): Archive | undefined {
  try {
    const cache = openArchive(cacheFileOf(program));
    return cache.get('stamp')?.toString() === stampOf(archive) ? cache : undefined;
  } catch {
    return undefined;
  }
}

export async function writeCodeCache(program: string, archive: Archive): Promise<void> {
  const { setFlagsFromString } = await import('node:v8');
  const names = textOf(archive, 'chunks').split(' ');
  // V8 compiles a function when it is first called, and would save only those. It also stamps a cache with its flags.
  setFlagsFromString('--no-lazy');
  const scripts = names.map((name) => [name, compileChunk(archive, name)] as const);
  setFlagsFromString('--lazy');
  const units = scripts.map(([name, script]) => [name, script.createCachedData()] as const);
  const draft = `${cacheFileOf(program)}.${process.pid}`;
  writeFileSync(draft, pack([['stamp', Buffer.from(stampOf(archive))], ...units]), { flush: true });
  renameSync(draft, cacheFileOf(program));
}
