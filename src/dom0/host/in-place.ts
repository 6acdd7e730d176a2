import fs from 'node:fs';
import type { Attributes } from '../../engine/host/host.ts';
import { PIECE_BYTES } from '../../engine/host/limits.ts';
import { piecesOf, readFile } from './read.ts';
import { native, withFile } from './system-call.ts';

const { O_APPEND, O_NOFOLLOW, O_NONBLOCK, O_RDWR, O_WRONLY, S_IWUSR } = fs.constants;

/** Adds all of the pieces or, on a full disk, none. */
export function appendPieces(file: string, pieces: Iterable<Uint8Array>): void {
  withFile(file, O_WRONLY | O_APPEND | O_NONBLOCK, (descriptor) => {
    const { size } = fs.fstatSync(descriptor);
    try {
      for (const piece of pieces) fs.writeFileSync(descriptor, piece);
    } catch (error) {
      fs.ftruncateSync(descriptor, size);
      throw error;
    }
  });
}

function* zeros(length: number): Generator<Buffer> {
  for (let left = length; left > 0; left -= PIECE_BYTES) yield Buffer.alloc(Math.min(left, PIECE_BYTES));
}

/** Puts a draft's bytes into the file itself. What others have appended past `readSize` then follows them. */
export function overwrite(file: string, draft: string, wanted: Attributes, readSize?: number): void {
  withFile(file, O_RDWR | O_NOFOLLOW, (descriptor) => {
    const old = fs.fstatSync(descriptor);
    let [source, end] = [readSize ?? old.size, 0];
    // Zeros take the room first, so a full disk changes nothing, and later appends land behind them.
    let room = fs.statSync(native(draft)).size - source;
    appendPieces(file, zeros(room));
    const { uid = old.uid, gid = old.gid, mode = old.mode & 0o7777 } = wanted;
    if (uid !== old.uid || gid !== old.gid || mode !== (old.mode & 0o7777)) {
      fs.fchownSync(descriptor, uid, gid);
      fs.fchmodSync(descriptor, mode);
    }
    const added = readSize === undefined ? Buffer.alloc(0) : readFile(file, { offset: readSize, length: Infinity });
    const put = (piece: Uint8Array): void => {
      fs.writeFileSync(descriptor, piece);
      end += piece.length;
    };
    for (const piece of piecesOf(draft)) put(piece);
    put(added.filter((byte) => byte !== 0 || room-- <= 0));
    source += added.length;
    if (end < source) {
      const piece = Buffer.allocUnsafe(PIECE_BYTES);
      for (let read; (read = fs.readSync(descriptor, piece, 0, piece.length, source)) > 0; source += read)
        put(piece.subarray(0, read));
      fs.ftruncateSync(descriptor, end);
    }
    fs.fdatasyncSync(descriptor);
  });
}

/** A process may end, or close a file, while it is looked at. Another user's is closed to all but root. */
function ifReadable<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

/** Whether any process has this file open for writing. */
export function isOpenForWriting(descriptor: number): boolean {
  const name = fs.readlinkSync(`/proc/self/fd/${descriptor}`);
  const writes = (link: string): boolean => fs.readlinkSync(link) === name && (fs.lstatSync(link).mode & S_IWUSR) > 0;
  return fs
    .readdirSync('/proc')
    .filter((pid) => /^\d+$/.test(pid))
    .some((pid) =>
      ifReadable(() => fs.readdirSync(`/proc/${pid}/fd`))?.some((fd) =>
        ifReadable(() => writes(`/proc/${pid}/fd/${fd}`)),
      ),
    );
}
