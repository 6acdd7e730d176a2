import { openSync, readSync, renameSync, writeFileSync } from 'node:fs';
import type { Script } from 'node:vm';
import { pack, unpack, type Archive } from './archive.ts';
import { compileChunk } from './chunks.ts';
import { compiledKey, isChunk, plainKey, type Require, type Units } from './units.ts';

type Loading = (scriptOf: (name: string) => Script) => Require;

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

/**
 * V8 compiles a function when it is first called, and saves only those. Most chunks are compiled whole. The largest,
 * of which a run calls a third, load sooner with only what a rehearsal has called.
 */
async function compileAll(units: Units, names: readonly string[], load: Loading): Promise<Map<string, Script>> {
  const { setFlagsFromString } = await import('node:v8');
  const rehearsed = units.text('rehearsed').split(' ');
  const scripts = new Map(rehearsed.map((name) => [name, compileChunk(units, name)]));
  setFlagsFromString('--no-lazy');
  for (const name of names) if (!scripts.has(name)) scripts.set(name, compileChunk(units, name));
  // V8 stamps a cache with its flags.
  setFlagsFromString('--lazy');
  const { rehearse } = load((name) => scripts.get(name)!)('./rehearsal.js') as { rehearse: () => Promise<number> };
  // Without it the cache is as right, and only less quick.
  await rehearse().catch(() => undefined);
  return scripts;
}

export async function writeCodeCache(program: string, digest: string, units: Units, load: Loading): Promise<void> {
  const names = units.text('names').split(' ');
  const scripts = await compileAll(units, names.filter(isChunk), load);
  const cache = pack([
    ['stamp', Buffer.from(stampOf(digest))],
    ...names.map((name) => [plainKey(name), Buffer.from(units.text(name))] as const),
    ...[...scripts].map(([name, script]) => [compiledKey(name), script.createCachedData()] as const),
  ]);
  const draft = `${cacheFileOf(program)}.${process.pid}`;
  writeFileSync(draft, cache, { flush: true });
  renameSync(draft, cacheFileOf(program));
}
