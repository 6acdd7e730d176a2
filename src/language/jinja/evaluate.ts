import type nodes from 'nunjucks/src/nodes.js';
import { truthy } from '../../base/python/compare.ts';
import { PyDict } from '../../base/python/dict.ts';
import { bounded } from '../../base/python/limits.ts';
import { COMPARISONS, operate, signed } from '../../base/python/operators.ts';
import { str } from '../../base/python/repr.ts';
import { calling, integer, optional } from '../../base/python/signature.ts';
import { sliceOf } from '../../base/python/subscript.ts';
import { PyTuple, type Value } from '../../base/python/value.ts';
import { evaluateCall, evaluateFilter, evaluateTest } from './calls.ts';
import { derived, joined, written } from './derived.ts';
import { placed } from './errors.ts';
import { capture } from './execute.ts';
import { inner, locate, type Frame } from './frame.ts';
import { leafValue, CallSite, variable } from './lookup.ts';
import { looksAhead, Loop } from './loop.ts';
import { Macro } from './macro.ts';
import { escapeHtml, Markup, unmarked } from './markup.ts';
import type { Expression, Slice } from './syntax/nodes.ts';
import type { Task } from './task.ts';
import { Undefined } from './undefined.ts';

const OPERATORS = { Add: '+', Sub: '-', Mul: '*', Div: '/', FloorDiv: '//', Mod: '%', Pow: '**' } as const;

export function* evaluate(node: Expression, frame: Frame): Task<Value> {
  try {
    switch (node.typename) {
      case 'Literal':
      case 'TemplateData':
        return node.value;
      case 'Symbol':
        return variable(node, frame);
      case 'Array':
        return yield* evaluateAll(node.children, frame);
      case 'Group':
        return new PyTuple(yield* evaluateAll(node.children, frame));
      case 'Dict':
        return yield* evaluateDict(node, frame);
      case 'Attribute': {
        const { target, name } = node.parts;
        const holder = leafValue(target, frame) ?? (yield* evaluate(target, frame));
        if (holder instanceof Loop && looksAhead(name)) yield* holder.lookAheadFor(name);
        return new CallSite(frame, node).attribute(holder, name, target);
      }
      case 'LookupVal': {
        const holder = leafValue(node.target, frame) ?? (yield* evaluate(node.target, frame));
        const key = leafValue(node.val, frame) ?? (yield* evaluate(node.val, frame));
        if (holder instanceof Loop) yield* holder.lookAheadFor(str(key));
        const item = new CallSite(frame, node).item(holder, key, node.target);
        return typeof unmarked(holder) === 'string' ? derived(frame, [holder], () => item) : item;
      }
      case 'Slice':
        return yield* evaluateSlice(node, frame);
      case 'FunCall':
        return bounded(yield* evaluateCall(node, frame));
      case 'Filter':
        return bounded(yield* evaluateFilter(node, frame));
      case 'Test':
        return yield* evaluateTest(node, frame);
      case 'InlineIf': {
        const chosen = truthy(yield* evaluate(node.cond, frame)) ? node.body : node.else_;
        if (chosen) return yield* evaluate(chosen, frame);
        return new Undefined(
          () => ({ message: "this 'if' is false and has no 'else'", location: locate(frame, node) }),
          true,
        );
      }
      case 'And':
      case 'Or': {
        const left = yield* evaluate(node.left, frame);
        return truthy(left) === (node.typename === 'Or') ? left : yield* evaluate(node.right, frame);
      }
      case 'Not':
        return !truthy(yield* evaluate(node.target, frame));
      case 'Neg':
      case 'Pos': {
        const number = yield* evaluate(node.target, frame);
        return derived(frame, [number], () => signed(node.typename === 'Neg' ? '-' : '+', number));
      }
      case 'Compare':
        return yield* evaluateComparisons(node, frame);
      case 'Concat':
        return concatenate(yield* evaluate(node.left, frame), yield* evaluate(node.right, frame), frame);
      case 'Capture': {
        const text = yield* capture(node.body, inner(frame));
        return frame.autoescape ? new Markup(text) : text;
      }
      case 'MacroLiteral':
        return new Macro(node, frame);
      default: {
        const [left, right] = [yield* evaluate(node.left, frame), yield* evaluate(node.right, frame)];
        if (node.typename === 'Add' && typeof left === 'string' && typeof right === 'string')
          return concatenate(left, right, frame);
        return derived(frame, [left, right], () => operate(OPERATORS[node.typename], left, right));
      }
    }
  } catch (error) {
    throw placed(error, () => locate(frame, node));
  }
}

function* evaluateAll(items: readonly Expression[], frame: Frame): Task<Value[]> {
  const values: Value[] = [];
  for (const item of items) values.push(leafValue(item, frame) ?? (yield* evaluate(item, frame)));
  return values;
}

function* evaluateDict(node: nodes.Dict, frame: Frame): Task<PyDict> {
  const dict = new PyDict();
  for (const { key, value } of node.children) dict.set(yield* evaluate(key, frame), yield* evaluate(value, frame));
  return dict;
}

function* evaluateSlice({ parts }: Slice, frame: Frame): Task<Value> {
  const holder = yield* evaluate(parts.target, frame);
  const bounds: (number | undefined)[] = [];
  for (const bound of parts.bounds) {
    const value = bound && (yield* evaluate(bound, frame));
    bounds.push(calling('a slice', () => optional(integer)(value)));
  }
  return derived(frame, [holder], () =>
    holder instanceof Markup ? new Markup(str(sliceOf(holder.text, ...bounds))) : sliceOf(holder, ...bounds),
  );
}

function* evaluateComparisons(node: nodes.Compare, frame: Frame): Task<boolean> {
  let left = yield* evaluate(node.expr, frame);
  for (const { type, expr } of node.ops) {
    const right = yield* evaluate(expr, frame);
    if (!COMPARISONS[type](left, right)) return false;
    left = right;
  }
  return true;
}

function concatenate(left: Value, right: Value, frame: Frame): Value {
  if (frame.autoescape && (left instanceof Markup || right instanceof Markup))
    return derived(frame, [left, right], () => operate('+', escapeHtml(left), escapeHtml(right)));
  return bounded(joined(frame, written(frame, left, str), written(frame, right, str)));
}
