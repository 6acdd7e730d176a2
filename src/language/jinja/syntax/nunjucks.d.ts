// The parts of Nunjucks' front end that qctl builds on. The package has no types for them.

declare module 'nunjucks/src/lexer.js' {
  namespace lexer {
    interface Token {
      readonly type: string;
      readonly value: string;
      readonly lineno: number;
      readonly colno: number;
    }

    /** Not exported: only `lex` leads to it. */
    class Tokenizer {
      constructor(text: string);
      protected readonly str: string;
      protected index: number;
      protected in_code: boolean;
      nextToken(): Token | null;
      protected current(): string;
      protected isFinished(): boolean;
      protected _extractString(text: string): string | null;
      protected _parseString(quote: string): string;
    }

    function lex(text: string): Tokenizer;
  }
  export = lexer;
}

declare module 'nunjucks/src/nodes.js' {
  type Expression = import('./nodes.ts').Expression;
  type Statement = import('./nodes.ts').Statement;
  type Argument = import('./nodes.ts').Argument;
  type Assignable = import('./nodes.ts').Assignable;
  type Comparison = import('../../../base/python/operators.ts').Comparison;
  type Value = import('../../../base/python/value.ts').Value;

  namespace nodes {
    class Node {
      constructor(lineno: number, colno: number);
      readonly colno: number;
      get fields(): string[];
    }

    class NodeList<Item = Statement> extends Node {
      constructor(lineno: number, colno: number, children: Item[]);
      readonly typename: 'NodeList';
      readonly children: Item[];
    }

    class Pair<Key = Expression, Item = Expression> extends Node {
      constructor(lineno: number, colno: number, key: Key, value: Item);
      readonly typename: 'Pair';
      readonly key: Key;
      readonly value: Item;
    }

    class Symbol extends Node {
      constructor(lineno: number, colno: number, value: string);
      readonly typename: 'Symbol';
      readonly value: string;
    }

    class Literal extends Node {
      constructor(lineno: number, colno: number, value: Value);
      readonly typename: 'Literal';
      readonly value: Value;
    }

    class TemplateData extends Node {
      constructor(lineno: number, colno: number, value: string);
      readonly typename: 'TemplateData';
      readonly value: string;
    }

    class LookupVal extends Node {
      constructor(lineno: number, colno: number, target: Expression, val: Expression);
      readonly typename: 'LookupVal';
      readonly target: Expression;
      readonly val: Expression;
    }

    class FunCall extends Node {
      constructor(lineno: number, colno: number, name: Expression, args: NodeList<Argument>);
      readonly typename: 'FunCall';
      readonly name: Expression;
      readonly args: NodeList<Argument>;
    }

    /** Its first argument is the value that is filtered. */
    class Filter extends Node {
      constructor(lineno: number, colno: number, name: Symbol, args: NodeList<Argument>);
      readonly typename: 'Filter';
      readonly name: Symbol;
      readonly args: NodeList<Argument>;
    }

    class InlineIf extends Node {
      constructor(lineno: number, colno: number, cond: Expression, body: Expression, else_: Expression | null);
      readonly typename: 'InlineIf';
      readonly cond: Expression;
      readonly body: Expression;
      readonly else_: Expression | null;
    }

    class Compare extends Node {
      constructor(lineno: number, colno: number, expr: Expression, ops: CompareOperand[]);
      readonly typename: 'Compare';
      readonly expr: Expression;
      readonly ops: CompareOperand[];
    }

    class CompareOperand extends Node {
      constructor(lineno: number, colno: number, expr: Expression, type: Comparison);
      readonly expr: Expression;
      readonly type: Comparison;
    }

    class Capture extends Node {
      constructor(lineno: number, colno: number, body: NodeList);
      readonly typename: 'Capture';
      readonly body: NodeList;
    }

    class If extends Node {
      readonly typename: 'If';
      readonly cond: Expression;
      readonly body: NodeList;
      readonly else_: If | NodeList | null;
    }

    class Set extends Node {
      constructor(lineno: number, colno: number, targets: [Assignable], value: Expression);
      readonly typename: 'Set';
      readonly targets: [Assignable];
      readonly value: Expression;
    }

    class Extends extends Node {
      readonly typename: 'Extends';
      readonly template: Expression;
    }

    class Import extends Node {
      constructor(lineno: number, colno: number, template: Expression, target: Symbol, withContext: boolean | null);
      readonly typename: 'Import';
      readonly template: Expression;
      readonly target: Symbol;
      readonly withContext: boolean | null;
    }

    class FromImport extends Node {
      constructor(
        lineno: number,
        colno: number,
        template: Expression,
        names: NodeList<Pair<Symbol, Symbol>>,
        withContext: boolean | null,
      );
      readonly typename: 'FromImport';
      readonly template: Expression;
      readonly names: NodeList<Pair<Symbol, Symbol>>;
      readonly withContext: boolean | null;
    }

    abstract class List<Name, Item> extends Node {
      constructor(lineno: number, colno: number, children: Item[]);
      readonly typename: Name;
      readonly children: Item[];
    }

    abstract class Unary<Name> extends Node {
      constructor(lineno: number, colno: number, target: Expression);
      readonly typename: Name;
      readonly target: Expression;
    }

    abstract class Binary<Name> extends Node {
      constructor(lineno: number, colno: number, left: Expression, right: Expression);
      readonly typename: Name;
      readonly left: Expression;
      readonly right: Expression;
    }

    class Group extends List<'Group', Expression> {}
    class Array extends List<'Array', Expression> {}
    class Output extends List<'Output', Expression> {}
    class Dict extends List<'Dict', Pair> {}
    class Not extends Unary<'Not'> {}
    class Neg extends Unary<'Neg'> {}
    class Pos extends Unary<'Pos'> {}
    class Or extends Binary<'Or'> {}
    class And extends Binary<'And'> {}
    class Concat extends Binary<'Concat'> {}
    class Add extends Binary<'Add'> {}
    class Sub extends Binary<'Sub'> {}
    class Mul extends Binary<'Mul'> {}
    class Div extends Binary<'Div'> {}
    class FloorDiv extends Binary<'FloorDiv'> {}
    class Mod extends Binary<'Mod'> {}
    class Pow extends Binary<'Pow'> {}
  }
  export = nodes;
}

declare module 'nunjucks/src/parser.js' {
  import type lexer from 'nunjucks/src/lexer.js';
  import type nodes from 'nunjucks/src/nodes.js';

  type Expression = import('./nodes.ts').Expression;
  type Statement = import('./nodes.ts').Statement;

  namespace parser {
    class Parser {
      constructor(tokens: lexer.Tokenizer);
      protected breakOnBlocks: string[] | null;
      protected nextToken(): lexer.Token | null;
      protected peekToken(): lexer.Token | null;
      protected skip(type: string): boolean;
      protected skipValue(type: string, value: string): boolean;
      protected skipSymbol(name: string): boolean;
      protected expect(type: string): lexer.Token;
      protected error(message: string, lineno?: number, colno?: number): Error;
      protected advanceAfterBlockEnd(name?: string): lexer.Token;
      protected advanceAfterVariableEnd(): void;
      protected parseExpression(): Expression;
      protected parseInlineIf(): Expression;
      protected parseOr(): Expression;
      protected parseNot(): Expression;
      protected parseIn(): Expression;
      protected parsePow(): Expression;
      protected parseUnary(noFilters?: boolean): Expression;
      protected parsePrimary(): Expression;
      protected parsePostfix(node: Expression): Expression;
      protected parseFilter(node: Expression): Expression;
      protected parseFilterName(): nodes.Symbol;
      protected parseStatement(): Statement | null;
      protected parseUntilBlocks(...names: string[]): nodes.NodeList;
      protected parseIf(): Statement;
      protected parseExtends(): Statement;
      protected parseWithContext(): boolean | null;
      parse(): nodes.NodeList;
    }
  }
  export = parser;
}
