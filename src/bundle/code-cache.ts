import { openSync, readSync, renameSync, writeFileSync } from 'node:fs';
import { pack, unpack, type Archive } from './archive.ts';
import { compileChunk } from './chunks.ts';
import { compiledKey, plainKey, type Units } from './units.ts';

/** An archive that starts at this offset of a file. The file stays open, so an upgrade cannot change it underneath. */
export function openArchive(file: string, start = 0): Archive {
  const descriptor = openSync(file, 'r');
  return unpack((offset, length) => {
    const bytes = Buffer.allocUnsafeSlow(length);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, start + offset));
  });
}

const cacheFileOf = (program: string): string => `${program.replace(/\.js$/, '')}.cache`;
const stampOf = (digest: string): string => `${digest} ${process.version} ${process.arch}`;

/** The units in their quicker forms, from beside the program, if this very build and this very Node made them. */
export function openCodeCache(program: string, digest: string): Archive | undefined {
  try {
    const cache = openArchive(cacheFileOf(program));
    return cache.get('stamp')?.toString() === stampOf(digest) ? cache : undefined;
  } catch {
    return undefined;
  }
}

export async function writeCodeCache(program: string, digest: string, units: Units): Promise<void> {
  const { setFlagsFromString } = await import('node:v8');
  const names = units.text('names').split(' ');
  const texts = names.map((name) => [name, units.text(name)] as const);
  // V8 compiles a function when it is first called, and would save only those. It also stamps a cache with its flags.
  setFlagsFromString('--no-lazy');
  const scripts = texts.flatMap(([name, text]) =>
    name.startsWith('./') ? { name, script: compileChunk(name, text) } : [],
  );
  setFlagsFromString('--lazy');
  const cache = pack([
    ['stamp', Buffer.from(stampOf(digest))],
    ...texts.map(([name, text]) => [plainKey(name), Buffer.from(text)] as const),
    ...scripts.map(({ name, script }) => [compiledKey(name), script.createCachedData()] as const),
  ]);
  const draft = `${cacheFileOf(program)}.${process.pid}`;
  writeFileSync(draft, cache, { flush: true });
  renameSync(draft, cacheFileOf(program));
}
