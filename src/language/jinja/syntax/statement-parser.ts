import nodes from 'nunjucks/src/nodes.js';
import { didYouMean } from '../../../base/diagnostics/near-name.ts';
import { entryOf, type Table } from '../../../base/python/signature.ts';
import { ExpressionParser, filtered } from './expression-parser.ts';
import type { Token } from './lexer.ts';
import {
  Attribute,
  Autoescape,
  Block,
  Do,
  ForLoop,
  Include,
  LoopControl,
  MacroLiteral,
  With,
  type Expression,
  type Statement,
  type Assignable,
} from './nodes.ts';

/** Jinja's and Salt's tags. `if` and `extends` are Nunjucks' own. */
export class StatementParser extends ExpressionParser {
  readonly blocks = new Map<string, Block>();
  readonly #open: Token[] = [];

  /** Each starts after the name of its tag, and leaves the last `%}` unread. */
  readonly #tags: Table<(tag: Token) => Statement> = {
    for: ({ colno }) => this.#parseLoop(colno),
    break: (tag) => this.#parseLoopControl(tag),
    continue: (tag) => this.#parseLoopControl(tag),
    set: ({ colno }) => this.#parseAssignment(colno),
    with: ({ colno }) => this.#parseWith(colno),
    macro: ({ colno }) => this.#parseMacroDefinition(colno),
    call: ({ colno }) => this.#parseCallBlock(colno),
    filter: ({ colno }) => new nodes.Output(0, colno, [this.#parseFilteredBody(colno, 'endfilter', true)]),
    block: ({ colno }) => this.#parseNamedBlock(colno),
    include: ({ colno }) => this.#parseInclusion(colno),
    do: ({ colno }) => new Do(colno, { value: this.parseExpression() }),
    print: ({ colno }) => this.#parsePrint(colno),
    autoescape: ({ colno }) =>
      new Autoescape(colno, { enabled: this.parseInlineIf(), body: this.#body('endautoescape') }),
    import: ({ colno }) => this.#parseModuleImport(colno),
    from: ({ colno }) => this.#parseNameImports(colno),
    import_yaml: (tag) => this.#parseImportData(tag),
    import_json: (tag) => this.#parseImportData(tag),
    import_text: (tag) => this.#parseImportData(tag),
    load_yaml: (tag) => this.#parseLoadData(tag),
    load_json: (tag) => this.#parseLoadData(tag),
    load_text: (tag) => this.#parseLoadData(tag),
    profile: () => this.#parseProfile(),
  };

  protected override parseStatement(): Statement | null {
    const tag = this.token;
    if (tag.type !== 'symbol') this.unexpected('the name of a tag');
    if (this.breakOnBlocks?.includes(tag.value)) return null;
    this.#open.push(tag);
    const statement = this.nested(() => this.#parseTag(tag));
    this.#open.pop();
    return statement;
  }

  #parseTag(tag: Token): Statement {
    if (tag.value === 'if') return this.#parseCondition();
    if (tag.value === 'extends') return this.parseExtends();
    const read = entryOf(this.#tags, tag.value) ?? this.#refuseTag(tag);
    this.nextToken();
    const statement = read(tag);
    this.expect('block-end');
    return statement;
  }

  #refuseTag({ value, colno }: Token): never {
    const [open, ends] = [this.#open.at(-2), this.breakOnBlocks ?? []];
    const near = didYouMean(value, [...ends, ...Object.keys(this.#tags), 'if', 'extends', 'raw']);
    if (!/^(end|else$|elif$)/.test(value)) this.refuse(`unknown tag '${value}'`, colno, near);
    const hint = open
      ? `The '${open.value}' on line ${this.lineOf(open)} needs {% ${ends.at(-1)} %} first.`
      : 'No tag is open here.';
    return this.refuse(`unexpected tag '${value}'`, colno, hint);
  }

  protected override parseUntilBlocks(...ends: string[]): nodes.NodeList {
    const body = super.parseUntilBlocks(...ends.filter((end) => end !== 'elseif'));
    const { value, colno } = this.#open.at(-1)!;
    if (this.isAt('end')) this.refuse(`this '${value}' is never closed`, colno, `Add {% ${ends.at(-1)} %}.`);
    return body;
  }

  /** As in Python, a colon may come before a body. */
  protected override advanceAfterBlockEnd(name?: string): Token {
    if (name === undefined) this.expect('symbol');
    this.skip('colon');
    return this.expect('block-end');
  }

  #body(end: string): nodes.NodeList {
    this.advanceAfterBlockEnd(end);
    const body = this.parseUntilBlocks(end);
    this.nextToken();
    return body;
  }

  #parseCondition(): Statement {
    const required = this.required.length;
    const statement = this.parseIf();
    this.required.length = required;
    return statement;
  }

  #parseName(): nodes.Symbol {
    const { value, colno } = this.expect('symbol');
    if (/^([tT]rue|[fF]alse|[nN]one)$/.test(value)) this.refuse(`cannot assign to ${value}`, colno);
    return new nodes.Symbol(0, colno, value);
  }

  #parseTarget(): Assignable {
    return this.parseTuple(() => {
      if (this.skip('left-paren')) {
        const inside = this.nested(() => this.#parseTarget());
        this.expect('right-paren');
        return inside;
      }
      const target = this.#parseName();
      if (this.#open.at(-1)?.value !== 'set' || !this.skipValue('operator', '.')) return target;
      return new Attribute(target.colno, { target, name: this.expect('symbol').value });
    });
  }

  #parseLoop(at: number): Statement {
    const target = this.#parseTarget();
    this.expectWord('in');
    const items = this.parseTuple(() => this.parseOr());
    const condition = this.skipSymbol('if') ? this.parseInlineIf() : undefined;
    const recursive = this.skipSymbol('recursive');
    this.advanceAfterBlockEnd('for');
    const from = this.mentioned.length;
    const body = this.parseUntilBlocks('else', 'endfor');
    const mentionsLoop = recursive || this.mentioned.includes('loop', from);
    const end = this.expect('symbol');
    // A `break` under `else` belongs to the loop around this one.
    if (end.value === 'else') this.#open.splice(-1, 1, end);
    const otherwise = end.value === 'else' ? this.#body('endfor') : undefined;
    return new ForLoop(at, { target, items, condition, recursive, mentionsLoop, body, otherwise });
  }

  #parseLoopControl({ value, colno }: Token): Statement {
    const around = this.#open.findLast((tag) => /^(for|macro|call|block|load_\w+)$/.test(tag.value));
    if (around?.value !== 'for') this.refuse(`'${value}' is outside a loop`, colno);
    return new LoopControl(colno, { exit: value === 'break' ? 'break' : 'continue' });
  }

  #parseAssignment(at: number): Statement {
    const target = this.#parseTarget();
    if (this.isAt('left-bracket')) {
      this.refuse("'set' cannot assign to an item", undefined, "Write {% do name.update({'key': value}) %}.");
    }
    if (this.skipValue('operator', '=')) return new nodes.Set(0, at, [target], this.parseExpression());
    if (!['pipe', 'colon', 'block-end'].includes(this.token.type)) this.unexpected("'='");
    return new nodes.Set(0, at, [target], this.#parseFilteredBody(at, 'endset', this.skip('pipe')));
  }

  /** The filters come first in the text, so the body that they read is filled in last. */
  #parseFilteredBody(at: number, end: string, hasFilter: boolean): Expression {
    const body = new nodes.NodeList<Statement>(0, at, []);
    let value: Expression = new nodes.Capture(0, at, body);
    for (let more = hasFilter; more; more = this.skip('pipe')) value = this.parseOneFilter(value);
    body.children.push(this.#body(end));
    return value;
  }

  #parseWith(at: number): Statement {
    const bindings: [Assignable, Expression][] = [];
    while (!this.isAt('block-end')) {
      if (bindings.length > 0) this.expect('comma');
      const target = this.#parseTarget();
      if (!this.skipValue('operator', '=')) this.unexpected("'='");
      bindings.push([target, this.parseInlineIf()]);
    }
    return new With(at, { bindings, body: this.#body('endwith') });
  }

  #parseParameters(): MacroLiteral['parts']['parameters'] {
    this.expect('left-paren');
    let defaults = false;
    return this.separated('right-paren', () => {
      const { value: name, colno } = this.#parseName();
      const fallback = this.skipValue('operator', '=') ? this.parseInlineIf() : undefined;
      if (defaults && !fallback) this.refuse(`'${name}' has no default, but follows an argument with one`, colno);
      defaults = fallback !== undefined;
      return { name, fallback };
    });
  }

  #parseMacroBody(
    at: number,
    name: string,
    parameters: MacroLiteral['parts']['parameters'],
    end: string,
  ): MacroLiteral {
    const from = this.mentioned.length;
    const body = this.#body(end);
    return new MacroLiteral(at, { name, parameters, body, mentions: new Set(this.mentioned.slice(from)) });
  }

  #parseMacroDefinition(at: number): Statement {
    const name = this.#parseName();
    return new nodes.Set(0, at, [name], this.#parseMacroBody(at, name.value, this.#parseParameters(), 'endmacro'));
  }

  #parseCallBlock(at: number): Statement {
    const parameters = this.isAt('left-paren') ? this.#parseParameters() : [];
    const call = this.parseInlineIf();
    if (call.typename !== 'FunCall') return this.refuse("'call' needs a call, such as name()", call.colno);
    const caller = this.#parseMacroBody(at, 'caller', parameters, 'endcall');
    call.args.children.push(new nodes.Pair(0, at, new nodes.Symbol(0, at, 'caller'), caller));
    return new nodes.Output(0, at, [call]);
  }

  #parseNamedBlock(at: number): Statement {
    const name = this.expect('symbol').value;
    const [scoped, required] = [this.skipSymbol('scoped'), this.skipSymbol('required')];
    if (scoped) this.mentioned.push('loop');
    const block = new Block(at, { name, scoped, required, body: this.#body('endblock') });
    this.skipSymbol(name);
    if (this.blocks.has(name)) this.refuse(`the block '${name}' is defined twice`, at);
    this.blocks.set(name, block);
    return block;
  }

  #parseInclusion(at: number): Statement {
    const template = this.parseInlineIf();
    const ignoreMissing = this.skipSymbol('ignore');
    if (ignoreMissing) this.expectWord('missing');
    return new Include(at, { template, ignoreMissing, withContext: this.parseWithContext() ?? true });
  }

  #parsePrint(at: number): Statement {
    const values = this.isAt('block-end') ? [] : [this.parseInlineIf()];
    while (this.skip('comma')) values.push(this.parseInlineIf());
    return new nodes.Output(0, at, values);
  }

  #parseModuleImport(at: number): nodes.Import {
    const template = this.parseInlineIf();
    this.expectWord('as');
    return new nodes.Import(0, at, template, this.#parseName(), this.parseWithContext());
  }

  #parseNameImports(at: number): Statement {
    const template = this.parseInlineIf();
    this.expectWord('import');
    const names: nodes.Pair<nodes.Symbol, nodes.Symbol>[] = [];
    do {
      if (this.isAt('symbol', 'with', 'without')) break;
      const name = this.#parseName();
      if (name.value.startsWith('_'))
        this.refuse('a name that starts with an underscore cannot be imported', name.colno);
      names.push(new nodes.Pair(0, name.colno, name, this.skipSymbol('as') ? this.#parseName() : name));
    } while (this.skip('comma'));
    return new nodes.FromImport(0, at, template, new nodes.NodeList(0, at, names), this.parseWithContext());
  }

  /** `import_yaml` and its kin are an import, then a filter. */
  #parseImportData({ value: tag, colno }: Token): Statement {
    const imported = this.#parseModuleImport(colno);
    const value = filtered(imported.target, new nodes.Symbol(0, colno, tag.replace('import', 'load')));
    return new nodes.NodeList(0, colno, [imported, new nodes.Set(0, colno, [imported.target], value)]);
  }

  #parseLoadData({ value: filter, colno }: Token): Statement {
    this.expectWord('as');
    const target = this.#parseTarget();
    const body = new nodes.Capture(0, colno, this.#body('endload'));
    return new nodes.Set(0, colno, [target], filtered(body, new nodes.Symbol(0, colno, filter)));
  }

  #parseProfile(): Statement {
    this.expectWord('as');
    this.parseInlineIf();
    return this.#body('endprofile');
  }
}
