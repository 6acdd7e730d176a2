import type * as Zlib from 'node:zlib';
import type { Archive } from './archive.ts';

export type Require = (name: string) => unknown;

/** A unit is kept under its own name compressed, in base64. These are the keys of its quicker forms, where it has them. */
export const plainKey = (name: string): string => `plain:${name}`;
export const compiledKey = (name: string): string => `compiled:${name}`;

/** A chunk is a script in ASCII. */
export const isChunk = (name: string): boolean => name.startsWith('./');

/** The chunks and parts of the bundle. */
export interface Units {
  text(name: string): string;
  /** V8's compiled form of a chunk. V8 passes it over if another version of Node made it. */
  compiled(name: string): Buffer | undefined;
}

export function unitsOf(archive: Archive, requireBuiltIn: Require): Units {
  function decompressed(name: string): Buffer {
    const encoded = archive.get(name);
    if (!encoded) throw new Error(`this copy of qctl is damaged: it lacks ${name}`);
    const zlib = requireBuiltIn('node:zlib') as typeof Zlib;
    return zlib.brotliDecompressSync(Buffer.from(encoded.toString('latin1'), 'base64'));
  }
  return {
    text: (name) => (archive.get(plainKey(name)) ?? decompressed(name)).toString(isChunk(name) ? 'latin1' : 'utf8'),
    compiled: (name) => archive.get(compiledKey(name)),
  };
}
