import fs from 'node:fs';
import path from 'node:path';
import { cannot, TOO_LARGE_TO_READ } from '../../engine/host/errors.ts';
import type { FileInfo, HashAlgorithm } from '../../engine/host/host.ts';
import { MAX_PEEK_BYTES, MAX_READ_BYTES, PIECE_BYTES } from '../../engine/host/limits.ts';
import { codeOf, nameOf, native } from './system-call.ts';

/** Small enough to come from Node's pool of buffers. */
const SMALLEST_PIECE = 2048;

export function describe(file: string, follow = false): FileInfo | undefined {
  let found: fs.Stats | undefined;
  try {
    found = (follow ? fs.statSync : fs.lstatSync)(native(file), { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) !== 'ENOTDIR') throw error;
  }
  if (!found) return undefined;
  const kind = found.isFile() ? 'file' : found.isDirectory() ? 'directory' : found.isSymbolicLink() ? 'link' : 'other';
  const info = {
    kind,
    mode: found.mode & 0o7777,
    uid: found.uid,
    gid: found.gid,
    size: found.size,
    atime: found.atimeMs / 1e3,
    mtime: found.mtimeMs / 1e3,
    ctime: found.ctimeMs / 1e3,
  } as const;
  return kind === 'link' ? { ...info, linkTarget: nameOf(fs.readlinkSync(native(file), 'buffer')) } : info;
}

export function listFolder(folder: string): (FileInfo & { name: string })[] {
  const names = fs.readdirSync(native(folder), 'buffer').map(nameOf);
  return names.sort().flatMap((name) => {
    const info = describe(`${folder}/${name}`);
    return info ? [{ ...info, name }] : [];
  });
}

export function resolveLinks(file: string): string {
  try {
    return nameOf(fs.realpathSync.native(native(file), 'buffer'));
  } catch (error) {
    if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'ENOTDIR') throw error;
  }
  if (path.dirname(file) === file) return file;
  const resolved = path.join(resolveLinks(path.dirname(file)), path.basename(file));
  const target = describe(resolved)?.linkTarget;
  return target === undefined ? resolved : resolveLinks(path.resolve(path.dirname(resolved), target));
}

/** A named pipe is never waited for. */
const openToRead = (file: string): number => fs.openSync(native(file), fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);

/** Without a position it reads on in order, as some files cannot seek. */
function readPiece(descriptor: number, length: number, position: number | null = null): Buffer {
  const piece = Buffer.allocUnsafe(Math.min(length, PIECE_BYTES));
  return piece.subarray(0, fs.readSync(descriptor, piece, 0, piece.length, position));
}

/** Describes a path, and reads it too if it is a small text. A later read tells why this one failed. */
export function peek(file: string, follow?: boolean): FileInfo | undefined {
  const found = describe(file, follow);
  if (found?.kind !== 'file' || found.size > MAX_PEEK_BYTES) return found;
  let descriptor: number | undefined;
  try {
    const content = readPiece((descriptor = openToRead(file)), found.size + 1);
    return content.length === found.size && !content.includes(0) ? { ...found, content } : found;
  } catch {
    return found;
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

export function* piecesOf(file: string): Generator<Buffer> {
  const descriptor = openToRead(file);
  try {
    for (let piece; (piece = readPiece(descriptor, PIECE_BYTES)).length > 0;) yield piece;
  } finally {
    fs.closeSync(descriptor);
  }
}

export function readFile(file: string, range?: { offset: number; length: number }): Buffer {
  const tooLarge = (): Error => cannot(`read ${file}`, TOO_LARGE_TO_READ, 'EFBIG');
  const { offset = 0, length = Infinity } = range ?? {};
  const descriptor = openToRead(file);
  try {
    const { size } = fs.fstatSync(descriptor);
    if (Math.min(size - offset, length) > MAX_READ_BYTES) throw tooLarge();
    const pieces = [];
    for (let done = 0; done < length;) {
      // Files in /proc have a size of 0 whatever they hold.
      const wanted = Math.min(length - done, Math.max(SMALLEST_PIECE, size - offset - done));
      const piece = readPiece(descriptor, wanted, offset > 0 ? offset + done : null);
      if (piece.length === 0) break;
      if ((done += piece.length) > MAX_READ_BYTES) throw tooLarge();
      pieces.push(piece);
    }
    return pieces.length === 1 ? pieces[0]! : Buffer.concat(pieces);
  } finally {
    fs.closeSync(descriptor);
  }
}

export async function hashFile(file: string, algorithm: HashAlgorithm): Promise<string> {
  const hash = (await import('node:crypto')).createHash(algorithm);
  for (const piece of piecesOf(file)) hash.update(piece);
  return hash.digest('hex');
}
