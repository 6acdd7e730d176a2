import { PyDict } from '../render/python/dict.ts';
import { PyTuple, type Value } from '../render/python/value.ts';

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
  const members = value instanceof PyDict ? [...value].flat() : value instanceof PyTuple ? value.items : value;
  if (!Array.isArray(members)) return line;
  return (members as readonly Value[]).reduce((size: number, member) => size + shownSize(member, depth + 1), line);
}
