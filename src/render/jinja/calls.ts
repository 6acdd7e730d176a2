import type nodes from 'nunjucks/src/nodes.js';
import { QctlError, type SourceLocation } from '../../diagnostics/diagnostic.ts';
import { PyDict } from '../python/dict.ts';
import { iterate } from '../python/iterate.ts';
import { repr, typeName } from '../python/repr.ts';
import { calling, text, wrongType } from '../python/signature.ts';
import { PyObject, type Value } from '../python/value.ts';
import { reachedFrom } from './errors.ts';
import { evaluate } from './evaluate.ts';
import { applyFilter } from './filters/index.ts';
import { Fragment, locate, type Frame } from './frame.ts';
import { SiteFunction } from './globals.ts';
import { Site } from './lookup.ts';
import { Markup, unmarked } from './markup.ts';
import { nameOf } from './missing.ts';
import type { Argument, Test } from './syntax/nodes.ts';
import { wait, type Task } from './task.ts';
import { applyTest } from './tests.ts';

function keywordsOf(value: Value): [string, Value][] {
  if (!(value instanceof PyDict)) throw wrongType(value, 'a dict');
  return Array.from(value, ([key, item]) => [text(key, 'each key'), item]);
}

function* evaluateArguments(written: readonly Argument[], frame: Frame): Task<[Value[], Map<string, Value>]> {
  const [args, keywords]: [Value[], Map<string, Value>] = [[], new Map<string, Value>()];
  function add(name: string, value: Value): void {
    if (keywords.has(name)) throw new QctlError(`the argument ${repr(name)} is given twice`);
    keywords.set(name, value);
  }
  for (const argument of written) {
    if (argument.typename === 'Pair') add(argument.key.value, yield* evaluate(argument.value, frame));
    else if (argument.typename !== 'Spread') args.push(yield* evaluate(argument, frame));
    else {
      const value = yield* evaluate(argument.parts.value, frame);
      if (argument.parts.keywords) for (const [name, item] of calling("'**'", () => keywordsOf(value))) add(name, item);
      else for (const item of iterate(value)) args.push(item);
    }
  }
  return [args, keywords];
}

export function* evaluateCall(node: nodes.FunCall, frame: Frame): Task<Value> {
  const callee = yield* evaluate(node.name, frame);
  const [args, keywords] = yield* evaluateArguments(node.args.children, frame);
  if (callee instanceof SiteFunction) {
    if (keywords.size > 0) throw new QctlError('this function takes no named arguments');
    return yield* wait(callee.body(new Site(frame, node), args));
  }
  const name = (): string => nameOf(node.name) ?? 'this';
  if (!(callee instanceof PyObject && callee.call)) {
    throw new QctlError(`${name()} cannot be called: its type is ${typeName(callee)}`);
  }
  const site = (): SourceLocation => locate(frame, node);
  if (!(callee instanceof Fragment)) {
    for (const [key, value] of keywords) keywords.set(key, unmarked(value));
    return yield* wait(callee.call(args.map(unmarked), keywords, site));
  }
  try {
    const rendered = yield* wait(callee.call(args, keywords, site));
    return frame.autoescape ? new Markup(text(rendered)) : rendered;
  } catch (error) {
    throw reachedFrom(error, `in ${name()}(), called at`, site());
  }
}

export function* evaluateFilter(node: nodes.Filter, frame: Frame): Task<Value> {
  const [args, keywords] = yield* evaluateArguments(node.args.children, frame);
  return yield* wait(applyFilter(node.name.value, args.shift()!, args, keywords, new Site(frame, node)));
}

export function* evaluateTest(node: Test, frame: Frame): Task<Value> {
  const [args, keywords] = yield* evaluateArguments(node.parts.args, frame);
  return applyTest(node.parts.name, args.shift()!, args, keywords);
}
