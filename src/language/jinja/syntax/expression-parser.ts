import nodes from 'nunjucks/src/nodes.js';
import { parseInteger } from '../../../base/python/numbers.ts';
import { COMPARISONS, type Comparison } from '../../../base/python/operators.ts';
import { entryOf } from '../../../base/python/signature.ts';
import { PyFloat } from '../../../base/python/value.ts';
import { Attribute, Slice, Spread, Test, type Argument, type Expression } from './nodes.ts';
import { TokenReader } from './token-reader.ts';

const CONSTANTS = { true: true, True: true, false: false, False: false, none: null, None: null };

/** Loosest first. Nunjucks gives each operator a level of its own, and puts `~` above `+`. */
const LEVELS: readonly Readonly<
  Record<string, new (...args: [number, number, Expression, Expression]) => Expression>
>[] = [
  { '+': nodes.Add, '-': nodes.Sub },
  { '~': nodes.Concat },
  { '*': nodes.Mul, '/': nodes.Div, '//': nodes.FloorDiv, '%': nodes.Mod },
];
const TEST_ARGUMENT_STARTS = ['symbol', 'string', 'int', 'float', 'left-bracket', 'left-curly'];

/** Jinja's expressions. `or`, `and`, `not` and `**` are Nunjucks' own. */
export class ExpressionParser extends TokenReader {
  /** Every variable that has been read so far, in order. */
  protected readonly mentioned: string[] = [];
  /** The filters and tests that must exist. Under a condition, one may be missing until it is reached. */
  readonly required: (nodes.Filter | Test)[] = [];

  /** Nunjucks calls this for the whole content of a tag, where Jinja allows a tuple without brackets. */
  protected override parseExpression(): Expression {
    return this.parseTuple(() => this.parseInlineIf());
  }

  protected parseTuple<T extends Expression>(read: () => T): T | nodes.Group {
    const first = read();
    if (!this.isAt('comma')) return first;
    const items = [first];
    const ends = (): boolean => ['variable-end', 'block-end', 'right-paren', 'right-bracket'].includes(this.token.type);
    while (this.skip('comma') && !ends()) items.push(read());
    return new nodes.Group(0, first.colno, items);
  }

  protected override parseInlineIf(): Expression {
    const required = this.required.length;
    let node = this.parseOr();
    while (this.skipSymbol('if')) {
      const condition = this.parseOr();
      const otherwise = this.skipSymbol('else') ? this.parseInlineIf() : null;
      node = new nodes.InlineIf(0, node.colno, condition, node, otherwise);
      this.required.length = required;
    }
    return node;
  }

  protected override parseNot(): Expression {
    return this.nested(() => super.parseNot());
  }

  /** In Jinja, `in` is one of the comparisons, and they all chain. */
  protected override parseIn(): Expression {
    const first = this.#parseLevel(0);
    const operands: nodes.CompareOperand[] = [];
    for (;;) {
      const { type, value, colno } = this.token;
      const operator = value === 'not' ? 'not in' : value;
      if (type === 'string' || !entryOf(COMPARISONS, operator)) break;
      this.nextToken();
      if (value === 'not') this.expectWord('in');
      operands.push(new nodes.CompareOperand(0, colno, this.#parseLevel(0), operator as Comparison));
    }
    return operands.length > 0 ? new nodes.Compare(0, first.colno, first, operands) : first;
  }

  #parseLevel(level: number): Expression {
    const operators = LEVELS[level];
    if (!operators) return this.parsePow();
    let node = this.#parseLevel(level + 1);
    for (;;) {
      const { type, value, colno } = this.token;
      const Operation = type === 'string' ? undefined : entryOf(operators, value);
      if (!Operation) return node;
      this.nextToken();
      node = new Operation(0, colno, node, this.#parseLevel(level + 1));
    }
  }

  protected override parseUnary(noFilters?: boolean): Expression {
    return this.isAt('operator') ? this.nested(() => super.parseUnary(noFilters)) : super.parseUnary(noFilters);
  }

  protected override parsePrimary(): Expression {
    return this.parsePostfix(this.#parseAtom());
  }

  #parseAtom(): Expression {
    const { type, value, colno } = this.token;
    const item = (): Expression => this.parseInlineIf();
    if (this.skip('symbol')) {
      const constant = entryOf(CONSTANTS, value);
      if (constant !== undefined) return new nodes.Literal(0, colno, constant);
      this.mentioned.push(value);
      return new nodes.Symbol(0, colno, value);
    }
    if (this.skip('int')) return new nodes.Literal(0, colno, parseInteger(value, 0) ?? 0);
    if (this.skip('float')) return new nodes.Literal(0, colno, new PyFloat(Number(value.replaceAll('_', ''))));
    if (this.skip('left-bracket')) return new nodes.Array(0, colno, this.separated('right-bracket', item));
    if (this.skip('left-curly'))
      return new nodes.Dict(
        0,
        colno,
        this.separated('right-curly', () => this.#parsePair()),
      );
    if (this.skip('left-paren')) {
      const inside = this.isAt('right-paren') ? new nodes.Group(0, colno, []) : this.parseExpression();
      this.expect('right-paren');
      return inside;
    }
    if (type !== 'string') this.unexpected('an expression');
    let text = '';
    while (this.isAt('string')) text += this.expect('string').value;
    return new nodes.Literal(0, colno, text);
  }

  #parsePair(): nodes.Pair {
    this.refuseNestedTag();
    const key = this.parseInlineIf();
    this.expect('colon');
    return new nodes.Pair(0, key.colno, key, this.parseInlineIf());
  }

  protected override parsePostfix(start: Expression): Expression {
    for (let node = start; ;) {
      if (this.isAt('left-paren')) node = this.#parseCall(node);
      else if (this.skip('left-bracket')) node = this.#parseSubscript(node);
      else if (!this.skipValue('operator', '.')) return node;
      else if (this.isAt('int')) node = new nodes.LookupVal(0, node.colno, node, this.#parseAtom());
      else node = new Attribute(node.colno, { target: node, name: this.expect('symbol').value });
    }
  }

  #parseSubscript(target: Expression): Expression {
    const bounds: (Expression | undefined)[] = [];
    do bounds.push(this.isAt('colon') || this.isAt('right-bracket') ? undefined : this.parseExpression());
    while (bounds.length < 3 && this.skip('colon'));
    this.expect('right-bracket');
    if (bounds.length > 1) return new Slice(target.colno, { target, bounds });
    return new nodes.LookupVal(0, target.colno, target, bounds[0] ?? new nodes.Group(0, target.colno, []));
  }

  #parseCall(callee: Expression): Expression {
    return new nodes.FunCall(0, callee.colno, callee, new nodes.NodeList(0, callee.colno, this.#parseArguments()));
  }

  #parseArguments(): Argument[] {
    if (!this.skip('left-paren')) return [];
    let positionalOver = false;
    return this.separated('right-paren', () => {
      const argument = this.#parseArgument();
      const positional = argument.typename !== 'Pair' && argument.typename !== 'Spread';
      if (positional && positionalOver) this.refuse('an argument without a name must come first', argument.colno);
      positionalOver = !positional;
      return argument;
    });
  }

  #parseArgument(): Argument {
    const { type, value, colno } = this.token;
    if (this.skipValue('operator', '*') || this.skipValue('operator', '**')) {
      return new Spread(colno, { value: this.parseInlineIf(), keywords: value === '**' });
    }
    const argument = this.parseInlineIf();
    if (type !== 'symbol' || argument.typename !== 'Symbol' || !this.skipValue('operator', '=')) return argument;
    this.mentioned.pop();
    return new nodes.Pair(0, colno, argument, this.parseInlineIf());
  }

  protected override parseFilter(start: Expression): Expression {
    for (let node = start; ;) {
      if (this.skip('pipe')) node = this.parseOneFilter(node);
      else if (this.skipSymbol('is')) node = this.#parseTest(node);
      else if (this.isAt('left-paren')) node = this.#parseCall(node);
      else return node;
    }
  }

  protected parseOneFilter(subject: Expression): Expression {
    const name = this.parseFilterName();
    const filter = filtered(subject, name, this.#parseArguments());
    this.required.push(filter);
    return filter;
  }

  #parseTest(subject: Expression): Expression {
    const negated = this.skipSymbol('not');
    const { value: name, colno } = this.parseFilterName();
    const bare = TEST_ARGUMENT_STARTS.includes(this.token.type) && !this.isAt('symbol', 'else', 'or', 'and');
    if (this.isAt('symbol', 'is')) this.refuse("tests cannot be chained with 'is'");
    const test = new Test(colno, { name, args: [subject, ...(bare ? [this.parsePrimary()] : this.#parseArguments())] });
    this.required.push(test);
    return negated ? new nodes.Not(0, colno, test) : test;
  }
}

export function filtered(subject: Expression, name: nodes.Symbol, args: Argument[] = []): nodes.Filter {
  return new nodes.Filter(0, name.colno, name, new nodes.NodeList(0, name.colno, [subject, ...args]));
}
