import { isUtf8 } from 'node:buffer';
import { hasPrivateKey } from '../../base/settings/secret-names.ts';
import { SECRET_DIFF } from '../../language/secrets/mask.ts';
import { linesOf } from './lines.ts';
import { unifiedDiff } from './unified-diff.ts';

/** A change to a larger file is reported without a diff. */
export const MAX_DIFF_BYTES = 2 * 1024 * 1024;
export const TOO_LARGE_TO_DIFF = `Replace large file (no diff is shown past ${MAX_DIFF_BYTES / 2 ** 20} MiB)`;
export const HIDDEN_DIFF = '<show_changes=False>';

/** Salt's guess, from the first 512 bytes: no NUL, and either UTF-8 or mostly printable ASCII. */
export function isText(bytes: Buffer): boolean {
  const head = bytes.subarray(0, 512);
  if (head.includes(0)) return false;
  if (isUtf8(head) || isUtf8(bytes)) return true;
  return head.toString('latin1').replace(/[ -~\n\r\t\b]/g, '').length / head.length <= 0.3;
}

/** Lines to show. One that is not UTF-8 is read as Latin-1. */
function readableLines(bytes: Buffer): string[] {
  if (isUtf8(bytes)) return linesOf(bytes.toString());
  return linesOf(bytes.toString('latin1')).map((line) => {
    const raw = Buffer.from(line, 'latin1');
    return isUtf8(raw) ? raw.toString() : line;
  });
}

export type DiffStyle = (before: string[], after: string[]) => string;

const plainDiff: DiffStyle = (before, after) => unifiedDiff(before, after).join('');

/** The lines of a new file, as a diff. */
export const describeNewFile = (bytes: Buffer): string =>
  isText(bytes) ? describeChange(Buffer.alloc(0), bytes) : 'New binary file';

/** The `diff` of a state's changes. */
export function describeChange(before: Buffer, after: Buffer, style = plainDiff): string {
  const [wasText, willBeText] = [isText(before), isText(after)];
  if (!wasText) return willBeText ? 'Replace binary file with text file' : 'Replace binary file';
  if (!willBeText) return 'Replace text file with binary file';
  if (hasPrivateKey(before.toString()) || hasPrivateKey(after.toString())) return SECRET_DIFF;
  if (Math.max(before.length, after.length) > MAX_DIFF_BYTES) return TOO_LARGE_TO_DIFF;
  return style(readableLines(before), readableLines(after));
}
