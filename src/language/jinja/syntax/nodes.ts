import nodes from 'nunjucks/src/nodes.js';

// The lexer counts no lines, so the `colno` of every node is an offset in the whole template.

/** A node for what Jinja has and Nunjucks lacks, or has with fewer parts. */
abstract class JinjaNode<Parts> extends nodes.Node {
  constructor(
    offset: number,
    readonly parts: Readonly<Parts>,
  ) {
    super(0, offset);
  }

  override get fields(): string[] {
    return [];
  }
}

/** `a.b`, which tries a method before a key, as `a['b']` does not. */
export class Attribute extends JinjaNode<{ target: Expression; name: string }> {
  readonly typename = 'Attribute';
}

export class Slice extends JinjaNode<{ target: Expression; bounds: (Expression | undefined)[] }> {
  readonly typename = 'Slice';
}

/** `a is name(...)`. As with a filter, the first argument is the value. */
export class Test extends JinjaNode<{ name: string; args: Argument[] }> {
  readonly typename = 'Test';
}

/** `*args` or `**kwargs` in a call. */
export class Spread extends JinjaNode<{ value: Expression; keywords: boolean }> {
  readonly typename = 'Spread';
}

export class MacroLiteral extends JinjaNode<{
  name: string;
  parameters: { name: string; fallback?: Expression }[];
  body: nodes.NodeList;
  /** The names in its body: a macro takes `caller`, `varargs` and `kwargs` only if it mentions them. */
  mentions: ReadonlySet<string>;
}> {
  readonly typename = 'MacroLiteral';
}

export class ForLoop extends JinjaNode<{
  target: Assignable;
  items: Expression;
  condition?: Expression;
  recursive: boolean;
  mentionsLoop: boolean;
  body: nodes.NodeList;
  otherwise?: nodes.NodeList;
}> {
  readonly typename = 'ForLoop';
}

export class LoopControl extends JinjaNode<{ exit: 'break' | 'continue' }> {
  readonly typename = 'LoopControl';
}

export class With extends JinjaNode<{ bindings: [Assignable, Expression][]; body: nodes.NodeList }> {
  readonly typename = 'With';
}

export class Do extends JinjaNode<{ value: Expression }> {
  readonly typename = 'Do';
}

export class Autoescape extends JinjaNode<{ enabled: Expression; body: nodes.NodeList }> {
  readonly typename = 'Autoescape';
}

export class Block extends JinjaNode<{ name: string; scoped: boolean; required: boolean; body: nodes.NodeList }> {
  readonly typename = 'Block';
}

export class Include extends JinjaNode<{ template: Expression; ignoreMissing: boolean; withContext: boolean }> {
  readonly typename = 'Include';
}

export type Arithmetic = nodes.Add | nodes.Sub | nodes.Mul | nodes.Div | nodes.FloorDiv | nodes.Mod | nodes.Pow;

export type Expression =
  | nodes.Literal
  | nodes.TemplateData
  | nodes.Symbol
  | nodes.Group
  | nodes.Array
  | nodes.Dict
  | nodes.LookupVal
  | nodes.FunCall
  | nodes.Filter
  | nodes.InlineIf
  | nodes.Compare
  | nodes.Capture
  | nodes.Not
  | nodes.Neg
  | nodes.Pos
  | nodes.Or
  | nodes.And
  | nodes.Concat
  | Arithmetic
  | Attribute
  | Slice
  | Test
  | MacroLiteral;

export type Argument = Expression | nodes.Pair<nodes.Symbol> | Spread;

/** What can be assigned to: a name, a tuple of targets, or an attribute of a namespace. */
export type Assignable = nodes.Symbol | nodes.Group | Attribute;

export type Statement =
  | nodes.NodeList
  | nodes.Output
  | nodes.If
  | nodes.Set
  | nodes.Extends
  | nodes.Import
  | nodes.FromImport
  | ForLoop
  | LoopControl
  | With
  | Do
  | Autoescape
  | Block
  | Include;
