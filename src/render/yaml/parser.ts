import { QctlError } from '../../diagnostics/diagnostic.ts';
import type { PyDict } from '../python/dict.ts';
import { itemOrigins, type Origin } from '../python/origin.ts';
import type { Value } from '../python/value.ts';
import type { Source } from '../source.ts';
import { Anchors } from './anchors.ts';
import { yamlError } from './input.ts';
import { MappingBuilder } from './mapping.ts';
import { Scanner, type Token, type TokenType } from './scanner.ts';
import { construct, implicitTag } from './schema.ts';

const CORE_TAGS = 'tag:yaml.org,2002:';
const DIRECTIVE = /^%(?:YAML[ \t]+1\.[12]|TAG[ \t]+(!(?:[\w-]*!)?)[ \t]+(\S+))[ \t]*(?:#.*)?\n?$/;
const ALIGN_HINT =
  'Line this up with the others of its list or mapping. If it is part of a text, put all that in quotes.';

/** Builds the values of one document straight from its tokens. */
export class Parser {
  readonly #tokens: readonly Token[];
  readonly #fault: QctlError | undefined;
  readonly #anchors: Anchors;
  readonly #tagPrefixes = new Map([['!!', CORE_TAGS]]);
  #index = 0;
  #depth = 0;

  constructor(private readonly source: Source) {
    ({ tokens: this.#tokens, fault: this.#fault } = new Scanner(source).scan());
    this.#anchors = new Anchors(source);
  }

  document(): Value {
    if (this.#take('end')) return null;
    while (this.#at('directive')) this.#directive(this.#take('directive')!);
    const afterDirectives = this.#index > 0;
    const marked = this.#take('---');
    if (!marked && afterDirectives) throw this.#error("did not find the '---' that must follow a directive");
    const value = marked ? this.#optionalNode(['---', '...', 'directive', 'end']) : this.#node();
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

  #optionalNode(followers: readonly TokenType[], inBlockMapping = false): Value {
    return followers.includes(this.#next.type) ? null : this.#node(inBlockMapping);
  }

  #node(inBlockMapping = false): Value {
    const alias = this.#take('alias');
    if (alias) return this.#anchors.resolve(alias, this.#depth);
    let tag = this.#take('tag');
    const anchor = this.#take('anchor');
    tag ??= this.#take('tag');
    if (!anchor) return this.#value(tag, inBlockMapping, tag !== undefined);
    return this.#anchors.define(anchor, this.#depth, () => this.#value(tag, inBlockMapping, true));
  }

  #value(tag: Token | undefined, inBlockMapping: boolean, mayBeEmpty: boolean): Value {
    const { type, offset, text } = this.#next;
    this.#anchors.count(this.#depth++, text);
    const content = this.#content(inBlockMapping);
    this.#depth--;
    if (content === undefined && !mayBeEmpty) {
      throw this.#error('did not find expected node content', 'A value is missing here, or needs quotes.');
    }
    if (!tag && content !== undefined && type !== 'plain') return content;
    const found = content ?? '';
    try {
      if (tag && tag.text !== '!') return construct(this.#tagName(tag.text), found);
      return typeof found === 'string' && (!tag || content !== undefined)
        ? construct(implicitTag(found), found)
        : found;
    } catch (error) {
      if (error instanceof QctlError) error.location = this.source.locate(tag?.offset ?? offset);
      throw error;
    }
  }

  #tagName(written: string): string {
    const expanded = written.startsWith('!<')
      ? written.slice(2, -1)
      : written.replace(/^!(?:[\w-]*!)?/, (handle) => this.#tagPrefixes.get(handle) ?? handle);
    return expanded.startsWith(CORE_TAGS) ? expanded.slice(CORE_TAGS.length) : written;
  }

  #content(inBlockMapping: boolean): string | Value[] | PyDict | undefined {
    const token = this.#next;
    // Under a key, a list need not be indented.
    if (token.type === '-' && inBlockMapping) return this.#blockItems(['-', '?', ':', 'dedent']);
    if (this.#take('plain') ?? this.#take('string')) return token.text;
    if (this.#take('mapping')) return this.#blockMapping();
    if (this.#take('[')) return this.#flowList(token);
    if (this.#take('{')) return this.#flowMapping(token);
    if (!this.#take('list')) return undefined;
    const items = this.#blockItems(['-', 'dedent']);
    if (!this.#take('dedent')) throw this.#error("did not find expected '-' indicator", ALIGN_HINT);
    return items;
  }

  #blockItems(followers: readonly TokenType[]): Value[] {
    const [items, origins]: [Value[], Origin[]] = [[], []];
    for (let dash = this.#take('-'); dash; dash = this.#take('-')) {
      origins.push(this.source.locate((followers.includes(this.#next.type) ? dash : this.#next).offset));
      items.push(this.#optionalNode(followers));
    }
    itemOrigins.set(items, origins);
    return items;
  }

  #blockMapping(): PyDict {
    const mapping = new MappingBuilder();
    while (this.#take('?')) this.#pair(mapping, ['?', ':', 'dedent'], true);
    if (!this.#take('dedent')) throw this.#error('did not find expected key', ALIGN_HINT);
    return mapping.build();
  }

  #pair(mapping: MappingBuilder, followers: readonly TokenType[], inBlock: boolean, hasValue = true): void {
    const { type, text, offset } = this.#next;
    // These two have a meaning only as keys.
    const special = type === 'plain' && (text === '<<' || text === '=') ? this.#take('plain')?.text : undefined;
    const key = special ?? this.#optionalNode(followers, inBlock);
    const value = hasValue && this.#take(':') ? this.#optionalNode(followers, inBlock) : null;
    if (special === '<<') mapping.merge(value, this.source.locate(offset));
    else mapping.add(key, value, this.source.locate(offset));
  }

  #flowList(opening: Token): Value[] {
    const [items, origins]: [Value[], Origin[]] = [[], []];
    this.#flowItems(opening, ']', () => {
      origins.push(this.source.locate(this.#next.offset));
      if (!this.#take('?')) return void items.push(this.#node());
      const mapping = new MappingBuilder();
      if (this.#at(':') || this.#at(',') || this.#at(']')) throw this.#error('did not find expected key');
      this.#pair(mapping, [',', ']'], false);
      items.push(mapping.build());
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
    return mapping.build();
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

  get #next(): Token {
    const token = this.#tokens[this.#index];
    if (!token) throw this.#fault!;
    return token;
  }

  #at(type: TokenType): boolean {
    return this.#next.type === type;
  }

  #take(type: TokenType): Token | undefined {
    return this.#at(type) ? this.#tokens[this.#index++] : undefined;
  }

  #error(message: string, hint?: string): QctlError {
    return yamlError(this.source, this.#next.offset, message, hint);
  }
}
