import fs from 'node:fs';
import path from 'node:path';
import { cannot, TOO_LARGE_TO_READ } from '../errors.ts';
import type { FileInfo, HashAlgorithm } from '../host.ts';
import { MAX_READ_BYTES, PIECE_BYTES } from '../limits.ts';
import { codeOf, nameOf, native } from './system-call.ts';

const SMALLEST_PIECE = 4096;

export function describe(file: string, follow = false): FileInfo | undefined {
  let found: fs.Stats | undefined;
  try {
    found = (follow ? fs.statSync : fs.lstatSync)(native(file), { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) !== 'ENOTDIR') throw error;
  }
  if (!found) return undefined;
  const { mode, uid, gid, size, atimeMs, mtimeMs, ctimeMs } = found;
  const info = {
    mode: mode & 0o7777,
    uid,
    gid,
    size,
    atime: atimeMs / 1e3,
    mtime: mtimeMs / 1e3,
    ctime: ctimeMs / 1e3,
  };
  if (found.isSymbolicLink())
    return { ...info, kind: 'link', linkTarget: nameOf(fs.readlinkSync(native(file), 'buffer')) };
  return { ...info, kind: found.isFile() ? 'file' : found.isDirectory() ? 'directory' : 'other' };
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

/** The bytes of a file, piece by piece. A named pipe is never waited for. */
export function* piecesOf(file: string, offset = 0, length = Infinity): Generator<Buffer> {
  const descriptor = fs.openSync(native(file), fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  try {
    // Files in /proc have a size of 0 whatever they hold.
    const pieceSize = Math.min(PIECE_BYTES, Math.max(SMALLEST_PIECE, fs.fstatSync(descriptor).size));
    for (let done = 0; done < length;) {
      const piece = Buffer.allocUnsafe(Math.min(pieceSize, length - done));
      const count = fs.readSync(descriptor, piece, 0, piece.length, offset > 0 ? offset + done : null);
      if (count === 0) return;
      done += count;
      yield piece.subarray(0, count);
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

export function readFile(file: string, range?: { offset: number; length: number }): Buffer {
  const tooLarge = (): Error => cannot(`read ${file}`, TOO_LARGE_TO_READ, 'EFBIG');
  if (!range && fs.statSync(native(file)).size > MAX_READ_BYTES) throw tooLarge();
  const pieces = [];
  let size = 0;
  for (const piece of piecesOf(file, range?.offset, range?.length)) {
    if ((size += piece.length) > MAX_READ_BYTES) throw tooLarge();
    pieces.push(piece);
  }
  return pieces.length === 1 ? pieces[0]! : Buffer.concat(pieces);
}

export async function hashFile(file: string, algorithm: HashAlgorithm): Promise<string> {
  const hash = (await import('node:crypto')).createHash(algorithm);
  for (const piece of piecesOf(file)) hash.update(piece);
  return hash.digest('hex');
}
