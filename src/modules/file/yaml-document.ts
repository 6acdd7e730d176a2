import { isAlias, isCollection, isMap, isScalar, isSeq, Pair, parseDocument, Scalar, visit } from 'yaml';
import type { Document, Node, YAMLMap } from 'yaml';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { PyDict } from '../../base/python/dict.ts';
import { compareText } from '../../base/python/text.ts';
import type { Value } from '../../base/python/value.ts';
import type { Source } from '../../base/source.ts';
import { dumpYaml, type DumpOptions } from '../../language/yaml/dump.ts';
import { implicitTag, implicitValue } from '../../language/yaml/schema.ts';

const MAX_VALUES = 2_000_000;
const MAX_DEPTH = 200;

/** Every scalar stays the text that it was written as, so it means to its program what it meant before. */
const parse = (text: string): Document =>
  parseDocument(text, { schema: 'failsafe', prettyErrors: false, uniqueKeys: false });

/** As YAML 1.1 has it, in which 0644 is octal. */
function scalarValue({ value, type, tag }: Scalar): Value {
  const text = String(value);
  if (type !== Scalar.PLAIN || tag || ['merge', 'value'].includes(implicitTag(text))) return text;
  return implicitValue(/^0[0-7_]+$/.test(text) ? `+${text}` : text);
}

const isMergeKey = (key: unknown): boolean => isScalar(key) && key.type === Scalar.PLAIN && key.value === '<<';

/** A copy in which nothing occurs twice, so that it is written without anchors that could clash with the file's. */
function unshared(value: Value): Value {
  if (value instanceof PyDict) return new PyDict([...value].map(([key, item]) => [key, unshared(item)]));
  return Array.isArray(value) ? value.map(unshared) : value;
}

function copyOf<T extends Node>(node: T): T {
  const copy = node.clone() as T;
  visit(copy, { Value: (_, inner) => void (inner.anchor = undefined) });
  return copy;
}

/** Another program's YAML file, in which some keys are set and the rest is left as it is written. */
export class YamlDocument {
  readonly data: Value;
  readonly #document: Document;
  /** What each alias stands for. */
  readonly #targets = new Map<unknown, Node | undefined>();
  /** Comments and anchors go with the order and the layout of a file. */
  #keepsLayout: boolean;
  #values = 0;

  constructor(private readonly source: Source) {
    this.#document = parse(source.text);
    const [error] = this.#document.errors;
    if (error) throw new QctlError(`not valid YAML: ${error.message}`, { location: source.locate(error.pos[0]) });
    this.#keepsLayout = Boolean(this.#document.commentBefore ?? this.#document.comment);
    const anchors = new Map<string, Node>();
    visit(this.#document, {
      Node: (_, node) => {
        if (isAlias(node)) this.#targets.set(node, anchors.get(node.source));
        else if (node.anchor) anchors.set(node.anchor, node);
        this.#keepsLayout ||= Boolean(node.commentBefore ?? node.comment ?? node.anchor);
      },
    });
    this.data = this.#valueOf(this.#document.contents);
  }

  #resolve(node: unknown): unknown {
    if (!isAlias(node)) return node;
    const target = this.#targets.get(node) ?? node.resolve(this.#document);
    if (target) return target;
    throw new QctlError('not valid YAML: an alias has no anchor', {
      location: this.source.locate(node.range?.[0] ?? 0),
    });
  }

  #count(depth: number): void {
    if (++this.#values <= MAX_VALUES && depth <= MAX_DEPTH) return;
    const message = `the file holds over ${MAX_VALUES} values, or is nested over ${MAX_DEPTH} deep`;
    throw new QctlError(message, { location: this.source.locate(0) });
  }

  /** Those that `<<` brings in and then its own, so that the last of a key is the one that counts. */
  #pairs(map: YAMLMap, depth = 0): Pair[] {
    this.#count(depth);
    const bases = map.items.filter(({ key }) => isMergeKey(key)).map(({ value }) => this.#resolve(value));
    const maps = bases.flatMap((base) =>
      isSeq(base) ? base.items.map((item) => this.#resolve(item)).reverse() : [base],
    );
    return [
      ...maps.filter(isMap).flatMap((base) => this.#pairs(base, depth + 1)),
      ...map.items.filter(({ key }) => !isMergeKey(key)),
    ];
  }

  #valueOf(given: unknown, depth = 0): Value {
    this.#count(depth);
    const [node, inner] = [this.#resolve(given), (item: unknown): Value => this.#valueOf(item, depth + 1)];
    if (isMap(node)) return new PyDict(this.#pairs(node).map(({ key, value }) => [inner(key), inner(value)]));
    return isSeq(node) ? node.items.map(inner) : isScalar(node) ? scalarValue(node) : null;
  }

  /** Gives each alias of a node that is about to change a copy of what it stands for. */
  #unshare(node: Node): void {
    if (node.anchor)
      visit(this.#document, { Alias: (_, alias) => (this.#resolve(alias) === node ? copyOf(node) : undefined) });
  }

  #setIn(map: YAMLMap, patch: PyDict, nodeOf: (value: Value) => Node): void {
    this.#unshare(map);
    const [pairs, own] = [new PyDict(), new Set(map.items)];
    const all = this.#pairs(map);
    all.forEach(({ key }, index) => pairs.set(this.#valueOf(key), index));
    for (const [key, value] of patch) {
      const found = pairs.has(key) ? all[pairs.get(key) as number] : undefined;
      const pair = found && own.has(found) ? found : new Pair<unknown, unknown>(nodeOf(key));
      if (pair !== found) map.items.push(pair);
      const [written, old] = [pair.value, this.#resolve(found?.value)];
      if (value instanceof PyDict && isMap(old)) {
        this.#setIn((pair.value = old === written ? old : copyOf(old)), value, nodeOf);
        continue;
      }
      const fresh = nodeOf(value);
      if (isScalar(written) || isCollection(written)) {
        visit(written, { Value: (_, node) => this.#unshare(node) });
        fresh.comment = written.comment;
      }
      pair.value = fresh;
    }
  }

  /** The text with the patch merged in. A file with neither comments nor anchors gets Salt's layout. */
  textWith(patch: PyDict, options: DumpOptions & { explicitStart: boolean }): string {
    const document = this.#document;
    const nodeOf = (value: Value): Node => parse(dumpYaml(unshared(value), { ...options, width: -1 })).contents!;
    this.#values = 0;
    if (isMap(document.contents)) this.#setIn(document.contents, patch, nodeOf);
    else document.contents = nodeOf(patch);
    if (!this.#keepsLayout) {
      visit(document, {
        Collection(_, node) {
          if (options.flow !== null) node.flow = options.flow;
          if (isMap(node) && options.sortKeys) node.items.sort((a, b) => compareText(String(a.key), String(b.key)));
        },
      });
    }
    return document.toString({
      indent: options.indent ?? 2,
      indentSeq: this.#keepsLayout && /^( *)\S.*:\n\1 +- /m.test(this.source.text),
      lineWidth: 0,
      flowCollectionPadding: false,
      directives: options.explicitStart || null,
    });
  }
}
