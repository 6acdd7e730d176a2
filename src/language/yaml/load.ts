import { CST, isAlias, isMap, isScalar, type Alias, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import { BoundedCache } from '../../base/bounded-cache.ts';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { formatLocation } from '../../base/diagnostics/format.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { PyDict } from '../../base/python/dict.ts';
import { itemOrigins, type Origin } from '../../base/python/origin.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import type { Source } from '../../base/source.ts';
import { MAX_YAML_DEPTH, tooDeep, yamlError, yamlInput } from './input.ts';
import { construct, implicitValue } from './schema.ts';
import { parseYaml } from './syntax.ts';

/** How much the aliases of one document may stand for, in all: a node counts 1, and so do 64 characters of text. */
export const MAX_ALIAS_EXPANSION = 2_000_000;

/** A value with its measures, so that a few lines of aliases cannot stand for gigabytes. */
interface Anchored {
  readonly value: Value;
  readonly size: number;
  readonly height: number;
}

/** Salt refuses a key that is written twice, and one that is merged in twice. */
function addKey(dict: PyDict, key: Value, value: Value, location: Origin | undefined): void {
  if (key instanceof PyDict || Array.isArray(key)) {
    const hint = 'Put the text in quotes. If it is {{ Jinja }}, it was not rendered.';
    throw new QctlError('found unacceptable key: a list or a mapping cannot be one', { location, hint });
  }
  if (!dict.has(key)) return void dict.set(key, value, location);
  const first = formatLocation(dict.originOf(key)!);
  const hint =
    first === formatLocation(location!)
      ? 'This line is rendered more than once, by a loop or a macro. Put something that varies in the key.'
      : `It is also set at ${first}. Rename one of the two, or join them.`;
  throw new QctlError(`found conflicting ID '${str(key)}'`, { location, hint });
}

/** Makes Python's values from the nodes of one document. */
class Loader {
  /** Without a value while the anchored node is being read. */
  readonly #anchors = new Map<string, Anchored | undefined>();
  #size = 0;
  #expansion = 0;
  #deepest = 0;

  constructor(
    private readonly source: Source,
    private readonly ordered: boolean,
  ) {}

  /** `depth` counts the collections around the node. */
  value(node: ParsedNode | null, depth: number): Value {
    if (node === null) return null;
    if (isAlias(node)) return this.#alias(node, depth);
    const { anchor } = node;
    if (anchor === undefined) return this.#typed(node, depth);
    if (this.#anchors.has(anchor)) {
      throw yamlError(
        this.source,
        node.range[0],
        `found duplicate anchor '${anchor}'`,
        'Give each anchor its own name.',
      );
    }
    this.#anchors.set(anchor, undefined);
    const [sizeBefore, deepestBefore] = [this.#size, this.#deepest];
    this.#deepest = depth;
    const value = this.#typed(node, depth);
    this.#anchors.set(anchor, { value, size: this.#size - sizeBefore, height: this.#deepest - depth });
    this.#deepest = Math.max(this.#deepest, deepestBefore);
    return value;
  }

  #alias({ source: name, range: [offset] }: Alias.Parsed, depth: number): Value {
    const fail = (message: string, hint?: string): Error => yamlError(this.source, offset, message, hint);
    const anchored = this.#anchors.get(name);
    if (!anchored && this.#anchors.has(name)) throw fail(`the alias '${name}' stands inside its own anchor`);
    if (!anchored) {
      const hint = didYouMean(name, this.#anchors.keys()) ?? 'Put text that begins with * in quotes.';
      throw fail(`found undefined alias '${name}'`, hint);
    }
    this.#measure(anchored.size, depth + anchored.height, offset);
    if ((this.#expansion += anchored.size) <= MAX_ALIAS_EXPANSION) return anchored.value;
    throw fail(`the aliases expand to more than the limit of ${MAX_ALIAS_EXPANSION} values`, 'Use fewer of them.');
  }

  #measure(size: number, depth: number, offset: number): void {
    if (depth > MAX_YAML_DEPTH) throw tooDeep(this.source, offset);
    this.#size += size;
    this.#deepest = Math.max(this.#deepest, depth);
  }

  #typed(node: Exclude<ParsedNode, Alias.Parsed>, depth: number): Value {
    const content = this.#content(node, depth);
    try {
      if (node.tag && node.tag !== '!') return construct(node.tag.replace('tag:yaml.org,2002:', ''), content);
      return isScalar(node) && (node.tag ?? node.type === 'PLAIN') ? implicitValue(content as string) : content;
    } catch (error) {
      if (!(error instanceof QctlError)) throw error;
      const tagAt = node.tag ? this.source.text.slice(0, node.range[0]).search(/!\S*\s*(&\S+\s*)?$/) : -1;
      throw yamlError(this.source, tagAt < 0 ? node.range[0] : tagAt, error.message, error.hint);
    }
  }

  #content(node: Exclude<ParsedNode, Alias.Parsed>, depth: number): string | Value[] | PyDict {
    if (isScalar(node)) {
      this.#measure(1 + (node.source.length >> 6), depth, node.range[0]);
      return this.#text(node);
    }
    this.#measure(1, depth + 1, node.range[0]);
    if (isMap(node)) return this.#mapping(node, depth + 1);
    const items = node.items.map((item) => this.value(item, depth + 1));
    itemOrigins.set(
      items,
      node.items.map((item) => this.source.locate(item.range[0])),
    );
    return items;
  }

  /** A scalar's text, in the two cases where YAML 1.1 differs too. */
  #text({ source: text, type = 'PLAIN', range: [start, end] }: Scalar.Parsed): string {
    const whole = this.source.text;
    // A block has no last line break where the file has none.
    if (type.startsWith('BLOCK') && end === whole.length && !whole.endsWith('\n')) {
      const endsInText = !/\n *$/.test(whole.slice(start)) || /(^|\n +)\n$/.test(text);
      return endsInText ? text.replace(/\n$/, '') : text;
    }
    // The empty lines after an escaped line break are kept as they are, not folded.
    if (type !== 'QUOTE_DOUBLE' || !/\\\n[ \t]*\n/.test(whole.slice(start, end))) return text;
    const source = whole
      .slice(start, end)
      .replace(
        /\\\n((?:[ \t]*\n)+)[ \t]*|\\[^]/g,
        (escape, lines?: string) => lines?.replace(/[ \t]*\n/g, '\\n') ?? escape,
      );
    return CST.resolveAsScalar({ type: 'double-quoted-scalar', offset: start, indent: 0, source }).value;
  }

  #mapping(node: YAMLMap.Parsed, depth: number): PyDict {
    const own = new PyDict();
    const merged: PyDict[] = [];
    for (const pair of node.items) {
      const location = this.source.locate(pair.key.range[0]);
      // `<<` and `=` have a meaning only as keys.
      const word = isScalar(pair.key) && pair.key.type === 'PLAIN' && !pair.key.tag ? pair.key.source : undefined;
      if (word === '' && !pair.key.anchor) {
        const hint = "Nothing stands before the ':'. If a {{ value }} does, it is empty.";
        throw new QctlError('did not find expected key', { location, hint });
      }
      const key = word === '<<' || word === '=' ? word : this.value(pair.key, depth);
      const value = this.value(pair.value, depth);
      if (word !== '<<') addKey(own, key, value, location);
      else {
        for (const other of Array.isArray(value) ? value.toReversed() : [value]) {
          if (other instanceof PyDict) merged.push(other);
          else throw new QctlError('expected a mapping or list of mappings for merging', { location });
        }
      }
    }
    const all = merged.length > 0 ? new PyDict() : own;
    for (const other of merged) other.forEach((value, key, origin) => own.has(key) || addKey(all, key, value, origin));
    if (all !== own) own.forEach((value, key, origin) => all.set(key, value, origin));
    all.ordered = this.ordered;
    return all;
  }
}

const [CACHED_DOCUMENTS, LONGEST_CACHED] = [256, 8192];
/** Tops and pillar files give most qubes the same text, and parsing is most of the work. */
const parsed = new BoundedCache<ParsedNode | null>(CACHED_DOCUMENTS);

function nodesOf(source: Source): ParsedNode | null {
  const parse = (): ParsedNode | null => parseYaml(source).contents;
  return source.text.length <= LONGEST_CACHED ? parsed.of(source.text, parse) : parse();
}

/** Reads Salt's YAML. Every key and list item of the result carries its origin, and each dict is `ordered` if asked. */
export function loadYaml(given: Source, ordered = false): Value {
  const source = yamlInput(given);
  return new Loader(source, ordered).value(nodesOf(source), 0);
}
