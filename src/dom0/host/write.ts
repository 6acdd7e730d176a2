import fs from 'node:fs';
import { changedMeanwhile } from '../../engine/host/errors.ts';
import type { Attributes, Content, WriteOptions } from '../../engine/host/host.ts';
import { exclusively } from './edit-lock.ts';
import { withDraft } from './entries.ts';
import { appendPieces, isOpenForWriting, overwrite } from './in-place.ts';
import { describe, piecesOf } from './read.ts';
import { codeOf, native, O_PATH, withFile } from './system-call.ts';

export const append = (file: string, bytes: Uint8Array): Promise<void> =>
  exclusively(file, () => appendPieces(file, [bytes]));

/**
 * Node cannot reach extended attributes, among which are the SELinux label and the ACL. Not every file system has them.
 * Nor can it give a program a name that is not UTF-8, so `cp` gets both files through /proc.
 */
async function copyExtendedAttributes(file: string, to: number): Promise<void> {
  const { execaSync } = await import('execa');
  const preserve = fs.existsSync('/sys/fs/selinux/enforce') ? 'mode,xattr,context' : 'mode,xattr';
  withFile(file, O_PATH, (from) => {
    const files = [from, to].map((descriptor) => `/proc/${process.pid}/fd/${descriptor}`);
    execaSync('/bin/cp', ['--attributes-only', `--preserve=${preserve}`, ...files], { stdio: 'ignore', reject: false });
  });
}

/** False where the file is a mount point. */
function rename(draft: string, file: string): boolean {
  try {
    fs.renameSync(native(draft), native(file));
    return true;
  } catch (error) {
    if (codeOf(error) === 'EBUSY') return false;
    throw error;
  }
}

function landEdit(draft: string, file: string, wanted: Attributes, basedOn: Uint8Array | null): void {
  if ((describe(file, true)?.kind === 'file') !== (basedOn !== null)) throw changedMeanwhile(file);
  if (!basedOn) return fs.renameSync(native(draft), native(file));
  withFile(file, fs.constants.O_RDONLY, (old) => {
    const shared = fs.fstatSync(old).nlink > 1 || isOpenForWriting(old);
    const present = fs.readFileSync(old);
    if (!present.subarray(0, basedOn.length).equals(basedOn)) throw changedMeanwhile(file);
    if (shared || present.length > basedOn.length || !rename(draft, file))
      return overwrite(file, draft, wanted, basedOn.length);
    // A line may have gone to the old file in the moment before that lost its name.
    if (fs.fstatSync(old).size > present.length) appendPieces(file, [fs.readFileSync(old)]);
  });
}

export function writeFile(file: string, content: Content, options: WriteOptions, umask: number): Promise<void> {
  return withDraft(file, async (draft) => {
    const found = describe(file);
    const old = found?.kind === 'file' ? found : undefined;
    const { uid = old?.uid ?? -1, gid = old?.gid ?? -1, mode = old?.mode ?? 0o666 & ~umask, basedOn } = options;
    const descriptor = fs.openSync(native(draft), 'wx', 0o600);
    try {
      const pieces =
        content instanceof Uint8Array ? [content] : 'copyOf' in content ? piecesOf(content.copyOf) : content;
      for await (const piece of pieces) fs.writeFileSync(descriptor, piece);
      // The owner comes first: changing it clears setuid, and the old mode must not apply to the wrong group.
      fs.fchownSync(descriptor, uid, gid);
      if (old) await copyExtendedAttributes(file, descriptor);
      fs.fchmodSync(descriptor, mode);
      // Without this, a power cut could leave an empty file where a whole one was.
      if (old) fs.fdatasyncSync(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
    const wanted = { uid, gid, mode };
    if (basedOn !== undefined) await exclusively(file, () => landEdit(draft, file, wanted, basedOn));
    else if ((old && fs.lstatSync(native(file)).nlink > 1) || !rename(draft, file)) overwrite(file, draft, wanted);
  });
}
