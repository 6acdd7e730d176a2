import type nodes from 'nunjucks/src/nodes.js';
import { QctlError, type Diagnostic, type SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { attributeOf } from '../../base/python/methods/index.ts';
import { itemOf } from '../../base/python/subscript.ts';
import type { Value } from '../../base/python/value.ts';
import { TemplateBlocks } from './blocks.ts';
import { locate, type Frame } from './frame.ts';
import { explainMissing, nameOf } from './missing.ts';
import type { Expression } from './syntax/nodes.ts';
import { Undefined } from './undefined.ts';

/** A node, and the frame in which it runs. */
export class CallSite {
  constructor(
    readonly frame: Frame,
    private readonly node: { readonly colno: number },
  ) {}

  get location(): SourceLocation {
    return locate(this.frame, this.node);
  }

  missing(explain: string | (() => Diagnostic)): Undefined {
    const diagnostic = (): Diagnostic => (typeof explain === 'string' ? { message: explain } : explain());
    return new Undefined(
      () => ({ ...diagnostic(), location: this.location }),
      this.frame.render.syntax.allow_undefined,
    );
  }

  /** Warns where Salt makes do with an undefined value, since trees rely on that. */
  tolerate(value: Undefined, outcome: string): void {
    const missing = value.explain();
    this.frame.render.options.warn?.({ ...missing, message: `${missing.message}, so ${outcome}` });
  }

  async callSalt(fn: string, ...args: Value[]): Promise<Value> {
    const { callFunction } = this.frame.render.options;
    if (!callFunction) throw new QctlError(`this needs ${fn}, and Salt's functions cannot be called here`);
    return callFunction(fn, args);
  }

  /** `holder.name`: an attribute, or else a key. */
  attribute(holder: Value, name: string, written?: Expression): Value {
    const found = attributeOf(holder, name);
    return found === undefined ? this.#orMissing(itemOf(holder, name), holder, name, written) : found;
  }

  /** `holder[key]`: a key, or else an attribute. */
  item(holder: Value, key: Value, written?: Expression): Value {
    const found = itemOf(holder, key);
    if (found !== undefined) return found;
    return this.#orMissing(typeof key === 'string' ? attributeOf(holder, key) : undefined, holder, key, written);
  }

  #orMissing(found: Value | undefined, holder: Value, key: Value, written?: Expression): Value {
    return found === undefined ? this.missing(() => explainMissing(holder, key, written && nameOf(written))) : found;
  }
}

/**
 * The value of a literal or a variable. To start a task costs more than to look one up, so the commonest places
 * try this before `evaluate`.
 */
export function leafValue(node: Expression, frame: Frame): Value | undefined {
  return node.typename === 'Symbol' ? variable(node, frame) : node.typename === 'Literal' ? node.value : undefined;
}

export function variable(node: nodes.Symbol, frame: Frame): Value {
  const name = node.value;
  const value = frame.scope.get(name);
  if (value !== undefined) return value;
  if (name === 'self') return new TemplateBlocks(frame);
  return new CallSite(frame, node).missing(() => ({
    message: `'${name}' is undefined`,
    hint:
      didYouMean(name, frame.scope.visible().keys()) ??
      `Set it first, put it in quotes if it is text, or write ${name} | default(...).`,
  }));
}
