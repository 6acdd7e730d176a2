import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import { PyObject, PyTuple, type Value } from '../../base/python/value.ts';
import type { Colour, Paint } from '../colour.ts';

export function splitLines(text: string): string[] {
  const lines = text.split(/\r\n|[\n\r]/);
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}

function byKey([a]: [Value, Value], [b]: [Value, Value]): number {
  if (typeof a === 'number' && typeof b === 'number') return a - b;
  return str(a) < str(b) ? -1 : 1;
}

/** Salt sorts the keys of a mapping, unless it was written in an SLS file. */
function entriesOf(dict: PyDict): [Value, Value][] {
  const written = dict.keys().some((key) => dict.originOf(key)?.file.endsWith('.sls'));
  return written ? [...dict] : [...dict].sort(byKey);
}

const holdsItems = (value: Value): value is Value[] | PyTuple => Array.isArray(value) || value instanceof PyTuple;

/** Salt's `nested` outputter, as lines. */
export function nestedLines(root: Value, margin: number, paint: Paint): string[] {
  const lines: string[] = [];
  const add = (indent: number, colour: Colour, text: string, suffix = ''): void => {
    lines.push(`${' '.repeat(indent)}${paint(colour, text)}${suffix}`);
  };
  const show = (value: Value, indent: number, bullet: string): void => {
    if (value instanceof PyObject) return show(value.toData?.() ?? value.str(), indent, bullet);
    if (value instanceof Uint8Array) return show(Buffer.from(value).toString(), indent, bullet);
    if (typeof value === 'string') {
      splitLines(value).forEach((line, i) =>
        add(indent, 'green', (i === 0 ? bullet : ' '.repeat(bullet.length)) + line),
      );
    } else if (value instanceof PyDict) {
      if (indent > 0) add(indent, 'cyan', '----------');
      for (const [key, item] of entriesOf(value)) {
        add(indent, 'cyan', str(key).replaceAll('\n', ' '), ':');
        show(item, indent + 4, '');
      }
    } else if (holdsItems(value)) {
      for (const item of Array.isArray(value) ? value : value.items) {
        const nests = item instanceof PyDict || holdsItems(item);
        if (nests) add(indent, 'green', '|_');
        show(item, nests ? indent + 2 : indent, '- ');
      }
    } else add(indent, 'yellow', bullet + str(value));
  };
  show(root, margin, '');
  return lines;
}
