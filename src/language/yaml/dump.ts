import { numeric } from '../../base/python/compare.ts';
import { PyDict } from '../../base/python/dict.ts';
import { floatRepr } from '../../base/python/repr.ts';
import { compareText } from '../../base/python/text.ts';
import { PyFloat, PyObject, PyTuple, type Value } from '../../base/python/value.ts';
import { hasLineBreak, writeString, type Page } from './dump-scalar.ts';

export interface DumpOptions {
  /** PyYAML's `default_flow_style`: null writes only the innermost collections inline. False unless set. */
  readonly flow?: boolean | null;
  /** True unless set. */
  readonly sortKeys?: boolean | 'unless ordered';
  readonly indent?: number;
  /** 80 unless set; a negative width folds no line. */
  readonly width?: number;
  /** False unless set. Salt's own `safe_dump` sets it. */
  readonly allowUnicode?: boolean;
}

type Collection = Value[] | PyTuple | PyDict;
type Scalar = Exclude<Value, Collection | PyObject>;
type Position = 'root' | 'item' | 'key' | 'value';

const LONGEST_SIMPLE_KEY = 128;

const isCollection = (value: Value): value is Collection =>
  Array.isArray(value) || value instanceof PyTuple || value instanceof PyDict;

function dataOf(value: Value): Collection | Scalar {
  return value instanceof PyObject ? dataOf(value.toData ? value.toData() : value.str()) : value;
}

function childrenOf(value: Collection): readonly Value[] {
  return value instanceof PyDict ? [...value].flat() : value instanceof PyTuple ? value.items : value;
}

function literal(value: Exclude<Scalar, string | Uint8Array>): string {
  if (!(value instanceof PyFloat)) return String(value);
  return floatRepr(value.value)
    .replace(/inf|nan/, '.$&')
    .replace(/^(-?\d+)e/, '$1.0e');
}

/** In the order of the keys, unless Python could not compare them. */
function sorted(entries: [Value, Value][]): [Value, Value][] {
  const allText = entries.every(([key]) => typeof key === 'string');
  if (allText) return entries.sort(([a], [b]) => compareText(a as string, b as string));
  if (entries.some(([key]) => numeric(key) === undefined)) return entries;
  return entries.sort(([a], [b]) => (numeric(a)! < numeric(b)! ? -1 : 1));
}

/** Names each list and dict that occurs more than once. */
function findAnchors(root: Value): Map<Value, string> {
  const [seen, anchors] = [new Set<Value>(), new Map<Value, string>()];
  const visit = (value: Value): void => {
    if (!isCollection(value) || anchors.has(value)) return;
    if (seen.has(value)) return void anchors.set(value, `id${String(anchors.size + 1).padStart(3, '0')}`);
    seen.add(value);
    childrenOf(value).forEach(visit);
  };
  visit(root);
  return anchors;
}

class Emitter implements Page {
  text = '';
  readonly #step: number;
  readonly #width: number;
  readonly #written = new Set<Value>();
  #column = 0;
  #indent = -1;
  #inFlow = false;
  /** The line holds only indentation and indicators such as `-`, so a nested collection may start on it. */
  #atLineStart = true;
  #afterSpace = true;

  constructor(
    private readonly options: DumpOptions,
    private readonly anchors: ReadonlyMap<Value, string>,
  ) {
    const { indent = 2, width = 80 } = options;
    this.#step = indent >= 2 && indent <= 9 ? indent : 2;
    this.#width = width < 0 ? Infinity : width > this.#step * 2 ? width : 80;
  }

  get isFull(): boolean {
    return this.#column > this.#width;
  }

  write(text: string): void {
    this.text += text;
    this.#column += text.length;
    this.#atLineStart = this.#afterSpace = false;
  }

  lineBreak(character = '\n'): void {
    this.text += character;
    this.#column = 0;
    this.#atLineStart = this.#afterSpace = true;
  }

  indent(): void {
    const indent = Math.max(this.#indent, 0);
    const fits = this.#column < indent || (this.#column === indent && this.#afterSpace);
    if (!this.#atLineStart || !fits) this.lineBreak();
    this.write(' '.repeat(indent - this.#column));
    this.#atLineStart = this.#afterSpace = true;
  }

  node(given: Value, place: Position): void {
    const value = dataOf(given);
    const anchor = this.anchors.get(value);
    if (anchor && this.#written.has(value)) return this.#word(`*${anchor}`);
    if (anchor) this.#word(`&${anchor}`);
    if (anchor) this.#written.add(value);

    const [outerIndent, outerFlow] = [this.#indent, this.#inFlow];
    this.#indent = Math.max(outerIndent, 0) + this.#step;
    if (!isCollection(value)) this.#scalar(value, place);
    else if (this.#wantsFlow(value)) this.#flow(value);
    else {
      const unindented = !(value instanceof PyDict) && place === 'value' && !this.#atLineStart;
      if (outerIndent < 0 || unindented) this.#indent -= this.#step;
      this.#block(value);
    }
    [this.#indent, this.#inFlow] = [outerIndent, outerFlow];
  }

  #wantsFlow(value: Collection): boolean {
    const { flow = false } = this.options;
    const children = childrenOf(value);
    if (this.#inFlow || children.length === 0) return true;
    return flow ?? children.map(dataOf).every((child) => !isCollection(child) && !(child instanceof Uint8Array));
  }

  #scalar(value: Scalar, place: Position): void {
    const placement = {
      inFlow: this.#inFlow,
      isKey: place === 'key',
      allowUnicode: this.options.allowUnicode ?? false,
    };
    if (value instanceof Uint8Array) return this.#binary(value, place === 'key');
    if (typeof value !== 'string') return this.#word(literal(value));
    this.#word('');
    writeString(this, value, placement);
  }

  #binary(bytes: Uint8Array, isKey: boolean): void {
    const lines =
      Buffer.from(bytes)
        .toString('base64')
        .match(/.{1,76}/g) ?? [];
    if (this.#inFlow || isKey || lines.length === 0) {
      return this.#word(`!!binary "${lines.map((line) => `${line}\\n`).join('')}"`);
    }
    this.#word('!!binary |');
    for (const line of lines) {
      this.indent();
      this.write(line);
    }
    this.lineBreak();
  }

  #flow(value: Collection): void {
    const isDict = value instanceof PyDict;
    this.#word(isDict ? '{' : '[');
    this.#inFlow = this.#afterSpace = true;
    const separate = (index: number): void => {
      if (index > 0) this.write(',');
      if (this.isFull) this.indent();
    };
    if (isDict) this.#entries(value).forEach((entry, index) => (separate(index), this.#pair(entry)));
    else childrenOf(value).forEach((item, index) => (separate(index), this.node(item, 'item')));
    this.write(isDict ? '}' : ']');
  }

  #block(value: Collection): void {
    if (value instanceof PyDict) {
      for (const entry of this.#entries(value)) {
        this.indent();
        this.#pair(entry);
      }
      return;
    }
    for (const item of childrenOf(value)) {
      this.indent();
      this.#indicator('-');
      this.node(item, 'item');
    }
  }

  #pair([key, value]: [Value, Value]): void {
    const long = typeof key === 'string' && (hasLineBreak(key) || Buffer.byteLength(key) > LONGEST_SIMPLE_KEY);
    if (long || isCollection(key)) {
      this.#indicator('?');
      this.node(key, 'value');
      if (!this.#inFlow || this.isFull) this.indent();
      this.#indicator(':');
    } else {
      this.node(key, 'key');
      this.write(':');
    }
    this.node(value, 'value');
  }

  #entries(dict: PyDict): [Value, Value][] {
    const { sortKeys = true } = this.options;
    const sorts = sortKeys === 'unless ordered' ? !dict.ordered : sortKeys;
    return sorts ? sorted([...dict]) : [...dict];
  }

  #word(text: string): void {
    this.write(this.#afterSpace ? text : ` ${text}`);
  }

  #indicator(text: string): void {
    const atLineStart = this.#atLineStart && !this.#inFlow;
    this.#word(text);
    this.#atLineStart = atLineStart;
  }
}

/** The text that PyYAML's `safe_dump` writes through libyaml, as it does for Salt. */
export function dumpYaml(value: Value, options: DumpOptions = {}): string {
  const emitter = new Emitter(options, findAnchors(value));
  emitter.node(value, 'root');
  emitter.indent();
  return emitter.text;
}
