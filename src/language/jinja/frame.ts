import type { SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { PyObject } from '../../base/python/value.ts';
import type { Source } from '../../base/source.ts';
import type { Output } from './output.ts';
import type { Render } from './render-state.ts';
import type { Template } from './render.ts';
import { Scope } from './scope.ts';
import type { Block } from './syntax/nodes.ts';
import type { Tree } from './syntax/parse.ts';

export interface Parsed {
  readonly template: Template;
  readonly tree: Tree;
  /** What the offsets in the tree refer to. */
  readonly source: Source;
}

/** One run of a template, shared with the templates that it extends. */
export interface TemplateRun {
  readonly top: Scope;
  readonly out: Output;
  /** The top-level names that an import may take. */
  readonly exported: Set<string>;
  /** Each block's definitions, the child's first. */
  readonly blocks: Map<string, { block: Block; parsed: Parsed }[]>;
  /** Set by `extends`: from there on the template's own text is dropped. */
  parent?: { parsed: Parsed; location: SourceLocation };
}

/** Where a statement runs: in which file, with which variables, and writing to what. */
export interface Frame {
  readonly render: Render;
  readonly run: TemplateRun;
  readonly parsed: Parsed;
  readonly scope: Scope;
  readonly out: Output;
  readonly autoescape: boolean;
}

export function inner({ render, run, parsed, scope, out, autoescape }: Frame): Frame {
  return { render, run, parsed, scope: new Scope(scope), out, autoescape };
}

export function locate(frame: Frame, node: { readonly colno: number }): SourceLocation {
  return frame.parsed.source.locate(node.colno);
}

/** A macro, a block or a recursive loop: calling it renders a part of a template. */
export abstract class Fragment extends PyObject {}
