import { order } from './compare.ts';
import { PyDict } from './dict.ts';
import { sequenceItems } from './iterate.ts';
import { bounded } from './limits.ts';
import { repr, typeName } from './repr.ts';
import { splitLines } from './strings.ts';
import { compareText } from './text.ts';
import type { Value } from './value.ts';

const WIDTH = 80;

function sortedEntries(dict: PyDict): [Value, Value][] {
  return [...dict].sort(([a], [b]) => {
    try {
      return order(a, b);
    } catch {
      return compareText(typeName(a), typeName(b));
    }
  });
}

function bracketsOf(value: Value, count: number): [string, string] {
  return Array.isArray(value) ? ['[', ']'] : ['(', count === 1 ? ',)' : ')'];
}

function oneLine(value: Value): string {
  if (value instanceof PyDict) {
    return bounded(
      `{${sortedEntries(value)
        .map(([key, item]) => `${oneLine(key)}: ${oneLine(item)}`)
        .join(', ')}}`,
    );
  }
  const items = sequenceItems(value);
  return items ? bounded(bracketsOf(value, items.length).join(items.map(oneLine).join(', '))) : repr(value);
}

/** A long string as several literals, cut at line ends and then after spaces. */
function stringPieces(text: string, room: number, reserved: number): string[] {
  const lines = splitLines(text, true);
  return lines.flatMap((line, i) => {
    const words = line.match(/\S+\s*|\s+/g) ?? [];
    const pieces = [''];
    words.forEach((word, j) => {
      const isLast = i === lines.length - 1 && j === words.length - 1;
      const longer = pieces.at(-1)! + word;
      if (pieces.at(-1) && repr(longer).length > room - (isLast ? reserved : 0)) pieces.push(word);
      else pieces[pieces.length - 1] = longer;
    });
    return pieces.map(repr);
  });
}

/** `reserved` is the room for the brackets and the comma that will follow. */
function layOut(value: Value, column: number, reserved: number): string {
  const short = oneLine(value);
  if (short.length <= WIDTH - column - reserved) return short;
  const between = `,\n${' '.repeat(column + 1)}`;
  if (typeof value === 'string') {
    const outermost = column === 0 ? 1 : 0;
    const pieces = stringPieces(value, WIDTH - column - outermost, reserved + outermost);
    const text = pieces.join(`\n${' '.repeat(column + outermost)}`);
    return pieces.length < 2 ? short : outermost ? `(${text})` : text;
  }
  if (value instanceof PyDict) {
    const entries = sortedEntries(value).map(([key, item], i) => {
      const label = `${oneLine(key)}: `;
      return label + layOut(item, column + 1 + label.length, i === value.size - 1 ? reserved + 1 : 1);
    });
    return `{${entries.join(between)}}`;
  }
  const items = sequenceItems(value);
  if (!items) return short;
  const [open, close] = bracketsOf(value, items.length);
  const laidOut = items.map((item, i) =>
    layOut(item, column + 1, i === items.length - 1 ? reserved + close.length : 1),
  );
  return open + laidOut.join(between) + close;
}

/** Python's `pprint.pformat`. */
export function prettyPrint(value: Value): string {
  return layOut(value, 0, 0);
}
