import { PyDict } from '../../base/python/dict.ts';
import { PyTuple, type Value } from '../../base/python/value.ts';

/** What a line costs to print beside its text: its margin, its colours and its place in a list of lines. */
const LINE_BYTES = 48;
const INDENT_BYTES = 4;

function lineCount(text: string | Buffer): number {
  let count = 1;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

/** JSON writes a character that is not ASCII as six. */
const escapedLength = (text: string): number =>
  text.length + 5 * Math.min(text.length, Buffer.byteLength(text) - text.length);

/** About how many bytes a value takes as indented lines. Many short lines, deeply nested, take far more than they do in JSON. */
export function shownSize(value: Value, depth = 0): number {
  const line = LINE_BYTES + depth * INDENT_BYTES;
  if (typeof value === 'string') return escapedLength(value) + line * lineCount(value);
  if (value instanceof Uint8Array) return 5 * value.length + line * lineCount(Buffer.from(value));
  if (typeof value !== 'object') return line;
  let size = line;
  const add = (member: Value): void => void (size += shownSize(member, depth + 1));
  if (value instanceof PyDict) value.forEach((member, key) => (add(key), add(member)));
  else if (value instanceof PyTuple) value.items.forEach(add);
  else if (Array.isArray(value)) value.forEach(add);
  return size;
}
