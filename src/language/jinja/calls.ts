import type nodes from 'nunjucks/src/nodes.js';
import { QctlError, type SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { iterate } from '../../base/python/iterate.ts';
import { repr, typeName } from '../../base/python/repr.ts';
import { asDict, calling, text } from '../../base/python/signature.ts';
import { PyObject, type Value } from '../../base/python/value.ts';
import { called } from './derived.ts';
import { reachedFrom } from './errors.ts';
import { evaluate } from './evaluate.ts';
import { applyFilter } from './filters/index.ts';
import { Fragment, locate, type Frame } from './frame.ts';
import { SiteFunction } from './globals.ts';
import { leafValue, CallSite } from './lookup.ts';
import { Markup, unmarked } from './markup.ts';
import { nameOf } from './missing.ts';
import type { Argument, Test } from './syntax/nodes.ts';
import { wait, type Task } from './task.ts';
import { applyTest } from './tests.ts';

function keywordsOf(value: Value): [string, Value][] {
  return Array.from(asDict(value), ([key, item]) => [text(key, 'each key'), item]);
}

interface Arguments {
  readonly args: Value[];
  readonly keywords: Map<string, Value>;
}

function addKeyword({ keywords }: Arguments, name: string, value: Value): void {
  if (keywords.has(name)) throw new QctlError(`the argument ${repr(name)} is given twice`);
  keywords.set(name, value);
}

function addSpread(all: Arguments, value: Value, asKeywords: boolean): void {
  if (asKeywords) for (const [name, item] of calling("'**'", () => keywordsOf(value))) addKeyword(all, name, item);
  else for (const item of iterate(value)) all.args.push(item);
}

function* evaluateArguments(written: readonly Argument[], frame: Frame): Task<Arguments> {
  const all: Arguments = { args: [], keywords: new Map() };
  for (let i = 0; i < written.length; i++) {
    const argument = written[i]!;
    const node =
      argument.typename === 'Pair' ? argument.value : argument.typename === 'Spread' ? argument.parts.value : argument;
    const value = leafValue(node, frame) ?? (yield* evaluate(node, frame));
    if (argument.typename === 'Pair') addKeyword(all, argument.key.value, value);
    else if (argument.typename === 'Spread') addSpread(all, value, argument.parts.keywords);
    else all.args.push(value);
  }
  return all;
}

export function* evaluateCall(node: nodes.FunCall, frame: Frame): Task<Value> {
  const callee = yield* evaluate(node.name, frame);
  const { args, keywords } = yield* evaluateArguments(node.args.children, frame);
  if (callee instanceof SiteFunction) {
    if (keywords.size > 0) throw new QctlError('this function takes no named arguments');
    return yield* wait(callee.body(new CallSite(frame, node), args));
  }
  const name = (): string => nameOf(node.name) ?? 'this';
  if (!(callee instanceof PyObject && callee.call)) {
    throw new QctlError(`${name()} cannot be called: its type is ${typeName(callee)}`);
  }
  const site = (): SourceLocation => locate(frame, node);
  if (!(callee instanceof Fragment)) {
    for (const [key, value] of keywords) keywords.set(key, unmarked(value));
    return yield* wait(called(frame, callee, [args, keywords], () => callee.call!(args.map(unmarked), keywords, site)));
  }
  try {
    const rendered = yield* wait(callee.call(args, keywords, site));
    return frame.autoescape ? new Markup(text(rendered)) : rendered;
  } catch (error) {
    throw reachedFrom(error, `in ${name()}(), called at`, site());
  }
}

export function* evaluateFilter(node: nodes.Filter, frame: Frame): Task<Value> {
  const { args, keywords } = yield* evaluateArguments(node.args.children, frame);
  const result = applyFilter(node.name.value, args.shift()!, args, keywords, new CallSite(frame, node));
  return result instanceof Promise ? yield* wait(result) : result;
}

export function* evaluateTest(node: Test, frame: Frame): Task<Value> {
  const { args, keywords } = yield* evaluateArguments(node.parts.args, frame);
  return applyTest(node.parts.name, args.shift()!, args, keywords);
}
