import { QctlError } from '../../diagnostics/diagnostic.ts';
import type { PyDict } from '../python/dict.ts';
import { itemOrigins, type Origin } from '../python/origin.ts';
import type { Value } from '../python/value.ts';
import type { Source } from '../source.ts';
import { Anchors } from './anchors.ts';
import { yamlError } from './input.ts';
import { MappingBuilder } from './mapping.ts';
import { Scanner, type Token, type TokenType } from './scanner.ts';
import { construct, implicitValue } from './schema.ts';

const CORE_TAGS = 'tag:yaml.org,2002:';
const DIRECTIVE = /^%(?:YAML[ \t]+1\.[12]|TAG[ \t]+(!(?:[\w-]*!)?)[ \t]+(\S+))[ \t]*(?:#.*)?\n?$/;
const ALIGN_HINT =
  'Line this up with the others of its list or mapping. If it is part of a text, put all that in quotes.';

type Content = string | Value[] | PyDict;

// The tokens that show a node to be empty.
const AFTER_ITEM: readonly TokenType[] = ['-', 'dedent'];
const AFTER_UNINDENTED_ITEM: readonly TokenType[] = ['-', '?', ':', 'dedent'];
const AFTER_KEY_OR_VALUE: readonly TokenType[] = ['?', ':', 'dedent'];

/** Builds the values of one document straight from its tokens. */
export class Parser {
  readonly #tokens: readonly Token[];
  readonly #fault: QctlError | undefined;
  readonly #tagPrefixes = new Map([['!!', CORE_TAGS]]);
  /** Nothing needs to be measured before the first anchor. */
  #anchors: Anchors | undefined;
  #located: { offset: number; origin: Origin } | undefined;
  #index = 0;
  #depth = 0;

  constructor(
    private readonly source: Source,
    private readonly ordered: boolean,
  ) {
    ({ tokens: this.#tokens, fault: this.#fault } = new Scanner(source).scan());
  }

  document(): Value {
    if (this.#take('end')) return null;
    while (this.#at('directive')) this.#directive(this.#take('directive')!);
    const afterDirectives = this.#index > 0;
    const marked = this.#take('---');
    if (!marked && afterDirectives) throw this.#error("did not find the '---' that must follow a directive");
    const value = marked ? this.#node(['---', '...', 'directive', 'end']) : this.#node([]);
    while (this.#take('...'));
    if (this.#at('---')) throw this.#error('expected a single document, but found another', "Remove this '---'.");
    if (!this.#at('end')) throw this.#error('did not find the expected end of the document', ALIGN_HINT);
    return value;
  }

  #directive({ text, offset }: Token): void {
    const [valid, handle, prefix] = DIRECTIVE.exec(text) ?? [];
    if (!valid)
      throw yamlError(this.source, offset, 'found an unknown directive', 'Put text that begins with % in quotes.');
    if (handle && prefix) this.#tagPrefixes.set(handle, prefix);
  }

  /** A node, which is None if one of `followers` comes in its place. */
  #node(followers: readonly TokenType[], inBlockMapping = false): Value {
    const token = this.#peek();
    const { type } = token;
    if (type !== 'plain' && followers.includes(type)) return null;
    if (type === 'alias' || type === 'tag' || type === 'anchor') return this.#markedNode(inBlockMapping);
    const content = this.#content(token, inBlockMapping);
    if (content === undefined) {
      throw this.#error('did not find expected node content', 'A value is missing here, or needs quotes.');
    }
    return type === 'plain' ? this.#typed(token.text, undefined, token) : content;
  }

  /** An alias, or a node with a tag or an anchor. */
  #markedNode(inBlockMapping: boolean): Value {
    const anchors = (this.#anchors ??= new Anchors(this.source));
    const alias = this.#take('alias');
    if (alias) return anchors.resolve(alias, this.#depth);
    let tag = this.#take('tag');
    const anchor = this.#take('anchor');
    tag ??= this.#take('tag');
    const read = (): Value => {
      const token = this.#peek();
      const content = this.#content(token, inBlockMapping);
      if (tag && tag.text !== '!') return this.#typed(content ?? '', this.#tagName(tag.text), tag);
      if (content === undefined) return tag ? '' : null;
      const implicit = typeof content === 'string' && (tag !== undefined || token.type === 'plain');
      return implicit ? this.#typed(content, undefined, tag ?? token) : content;
    };
    return anchor ? anchors.define(anchor, this.#depth, read) : read();
  }

  /** Only a scalar can do without a tag. */
  #typed(content: Content, tag: string | undefined, at: Token): Value {
    try {
      return tag === undefined ? implicitValue(content as string) : construct(tag, content);
    } catch (error) {
      if (error instanceof QctlError) error.location = this.source.locate(at.offset);
      throw error;
    }
  }

  #tagName(written: string): string {
    const expanded = written.startsWith('!<')
      ? written.slice(2, -1)
      : written.replace(/^!(?:[\w-]*!)?/, (handle) => this.#tagPrefixes.get(handle) ?? handle);
    return expanded.startsWith(CORE_TAGS) ? expanded.slice(CORE_TAGS.length) : written;
  }

  #content(first: Token, inBlockMapping: boolean): Content | undefined {
    this.#anchors?.count(this.#depth, first.text);
    if (first.type === 'plain' || first.type === 'string') {
      this.#index++;
      return first.text;
    }
    this.#depth++;
    const collection = this.#collection(first, inBlockMapping);
    this.#depth--;
    return collection;
  }

  #collection(first: Token, inBlockMapping: boolean): Value[] | PyDict | undefined {
    if (this.#take('mapping')) return this.#blockMapping();
    // Under a key, a list need not be indented.
    if (first.type === '-' && inBlockMapping) return this.#blockItems(AFTER_UNINDENTED_ITEM);
    if (this.#take('[')) return this.#flowList(first);
    if (this.#take('{')) return this.#flowMapping(first);
    if (!this.#take('list')) return undefined;
    const items = this.#blockItems(AFTER_ITEM);
    if (!this.#take('dedent')) throw this.#error("did not find expected '-' indicator", ALIGN_HINT);
    return items;
  }

  #blockItems(followers: readonly TokenType[]): Value[] {
    const items: Value[] = [];
    const origins: Origin[] = [];
    for (let dash = this.#take('-'); dash; dash = this.#take('-')) {
      const first = this.#peek();
      origins.push(this.#locate(followers.includes(first.type) ? dash : first));
      items.push(this.#node(followers));
    }
    itemOrigins.set(items, origins);
    return items;
  }

  #blockMapping(): PyDict {
    const mapping = new MappingBuilder();
    while (this.#take('?')) this.#pair(mapping, AFTER_KEY_OR_VALUE, true);
    if (!this.#take('dedent')) throw this.#error('did not find expected key', ALIGN_HINT);
    return mapping.build(this.ordered);
  }

  #pair(mapping: MappingBuilder, followers: readonly TokenType[], inBlock: boolean, hasValue = true): void {
    const first = this.#peek();
    const { text } = first;
    const origin = this.#locate(first);
    // These two have a meaning only as keys.
    const special = (text === '<<' || text === '=') && this.#take('plain');
    const key = special ? text : this.#node(followers, inBlock);
    const value = hasValue && this.#take(':') ? this.#node(followers, inBlock) : null;
    if (special && text === '<<') mapping.merge(value, origin);
    else mapping.add(key, value, origin);
  }

  #flowList(opening: Token): Value[] {
    const items: Value[] = [];
    const origins: Origin[] = [];
    this.#flowItems(opening, ']', () => {
      origins.push(this.#locate(this.#peek()));
      if (!this.#take('?')) return void items.push(this.#node([]));
      const mapping = new MappingBuilder();
      if (this.#at(':') || this.#at(',') || this.#at(']')) throw this.#error('did not find expected key');
      this.#pair(mapping, [',', ']'], false);
      items.push(mapping.build(this.ordered));
    });
    itemOrigins.set(items, origins);
    return items;
  }

  #flowMapping(opening: Token): PyDict {
    const mapping = new MappingBuilder();
    this.#flowItems(opening, '}', () => {
      if (this.#take('?')) this.#pair(mapping, [':', ',', '}'], false);
      else this.#pair(mapping, [], false, false);
    });
    return mapping.build(this.ordered);
  }

  #flowItems(opening: Token, closing: ']' | '}', readItem: () => void): void {
    while (!this.#take(closing)) {
      if (this.#at('end')) throw yamlError(this.source, opening.offset, `this '${opening.type}' is never closed`);
      readItem();
      if (this.#take(',') || this.#at(closing) || this.#at('end')) continue;
      const hint = `The '${opening.type}' on line ${this.source.locate(opening.offset).line} is still open.`;
      throw this.#error(`did not find expected ',' or '${closing}'`, hint);
    }
  }

  /** A list item and its first key start at the same place, and share their origin. */
  #locate({ offset }: Token): Origin {
    if (offset !== this.#located?.offset) this.#located = { offset, origin: this.source.locate(offset) };
    return this.#located.origin;
  }

  #peek(): Token {
    const token = this.#tokens[this.#index];
    if (token === undefined) throw this.#fault!;
    return token;
  }

  #at(type: TokenType): boolean {
    return this.#peek().type === type;
  }

  #take(type: TokenType): Token | undefined {
    const token = this.#tokens[this.#index] ?? this.#peek();
    if (token.type !== type) return undefined;
    this.#index++;
    return token;
  }

  #error(message: string, hint?: string): QctlError {
    return yamlError(this.source, this.#peek().offset, message, hint);
  }
}
