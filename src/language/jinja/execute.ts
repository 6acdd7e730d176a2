import type nodes from 'nunjucks/src/nodes.js';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { truthy } from '../../base/python/compare.ts';
import { PyDict } from '../../base/python/dict.ts';
import { PyIterator, unpack } from '../../base/python/iterate.ts';
import { dictText, repr, str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import { executeBlock } from './blocks.ts';
import { derived, written } from './derived.ts';
import { placed, writtenFrom } from './errors.ts';
import { evaluate } from './evaluate.ts';
import { inner, locate, type Frame } from './frame.ts';
import { Namespace } from './globals.ts';
import { leafValue } from './lookup.ts';
import { executeLoop } from './loop.ts';
import { escapeHtml } from './markup.ts';
import { Output } from './output.ts';
import type { Expression, Statement, Assignable } from './syntax/nodes.ts';
import type { Task } from './task.ts';
import { executeExtends, executeFromImport, executeImport, executeInclude } from './templates.ts';

/** Runs a body. Text and `{{ }}` are most of any template, so they are written here, without a task of their own. */
export function* execute({ children }: nodes.NodeList, frame: Frame): Task<void> {
  const { render, out, parsed } = frame;
  for (let i = 0; i < children.length && !render.loopExit; i++) {
    const node = children[i]!;
    try {
      if (node.typename !== 'Output') yield* executeTag(node, frame);
      else if (!isDropped(frame)) {
        for (let j = 0; j < node.children.length && !render.loopExit; j++) {
          const part = node.children[j]!;
          if (part.typename === 'TemplateData') out.write(part.value, parsed.source, part.colno, true);
          else {
            render.lastRendered = undefined;
            print(leafValue(part, frame) ?? (yield* evaluate(part, frame)), part, node, frame);
          }
        }
      }
    } catch (error) {
      throw placed(error, () => locate(frame, node));
    }
  }
}

function* executeTag(node: Exclude<Statement, nodes.Output>, frame: Frame): Task<void> {
  switch (node.typename) {
    case 'NodeList':
      return yield* execute(node, frame);
    case 'If': {
      let rest: nodes.If['else_'] = node;
      while (rest?.typename === 'If' && !(yield* holds(rest.cond, frame))) rest = rest.else_;
      if (rest) yield* execute(rest.typename === 'If' ? rest.body : rest, frame);
      return;
    }
    case 'ForLoop':
      return yield* executeLoop(node, frame);
    case 'LoopControl':
      frame.render.loopExit = node.parts.exit;
      return;
    case 'Set': {
      const value = yield* evaluate(node.value, frame);
      if (!frame.render.loopExit) assign(node.targets[0], value, frame);
      return;
    }
    case 'With': {
      const within = inner(frame);
      for (const [target, value] of node.parts.bindings) assign(target, yield* evaluate(value, frame), within);
      return yield* execute(node.parts.body, within);
    }
    case 'Do':
      yield* evaluate(node.parts.value, frame);
      return;
    case 'Autoescape': {
      const autoescape = yield* holds(node.parts.enabled, frame);
      return yield* execute(node.parts.body, { ...inner(frame), autoescape });
    }
    case 'Block':
      if (!isDropped(frame)) yield* executeBlock(node, frame);
      return;
    case 'Extends':
      return yield* executeExtends(node, frame);
    case 'Include':
      return yield* executeInclude(node, frame);
    case 'Import':
      return yield* executeImport(node, frame);
    case 'FromImport':
      return yield* executeFromImport(node, frame);
  }
}

function* holds(condition: Expression, frame: Frame): Task<boolean> {
  const value = yield* evaluate(condition, frame);
  try {
    return truthy(value);
  } catch (error) {
    throw placed(error, () => locate(frame, condition));
  }
}

/** Runs a body for its text. */
export function* capture(body: nodes.NodeList, frame: Frame): Task<string> {
  return yield* captured(frame, (writing) => execute(body, writing));
}

export function* captured(frame: Frame, write: (frame: Frame) => Task<void>): Task<string> {
  const out = new Output(frame.parsed.source, frame.render.options.secrets);
  yield* write({ ...frame, out });
  out.endLine();
  frame.render.lastRendered = out;
  return out.text;
}

export function assign(target: Assignable, value: Value, frame: Frame): void {
  if (target.typename === 'Symbol') {
    frame.scope.own.set(target.value, value);
    if (frame.scope === frame.run.top && !target.value.startsWith('_')) frame.run.exported.add(target.value);
  } else if (target.typename === 'Group') {
    unpack(value, target.children.length).forEach((item, i) => assign(target.children[i] as Assignable, item, frame));
  } else {
    const holder = frame.scope.get((target.parts.target as nodes.Symbol).value);
    if (holder instanceof Namespace) holder.values.set(target.parts.name, value);
    else {
      throw new QctlError("'set' can assign an attribute only on a namespace()", {
        hint: `For a dict, write {% do name.update({'${target.parts.name}': value}) %}.`,
      });
    }
  }
}

function isDropped({ run, out }: Frame): boolean {
  return run.parent !== undefined && out === run.out;
}

/** Salt prints the values of a dict with `str`, so an undefined one is an error, as it is not in a list. */
function printed(value: Value): string {
  return value instanceof PyDict
    ? dictText(value, (item) => (typeof item === 'string' ? repr(item) : printed(item)))
    : str(value);
}

function print(value: Value, expression: Expression, tag: nodes.Output, frame: Frame): void {
  const { render, out, parsed } = frame;
  if (render.loopExit) return;
  if (value instanceof PyIterator) {
    const [message, hint] = ['this prints a generator, not its items', "Add '| list' or '| join'."];
    render.options.warn?.({ message, hint, location: locate(frame, expression) });
  }
  const text = frame.autoescape
    ? derived(frame, [value], () => escapeHtml(value).text)
    : written(frame, value, printed);
  const rendered = render.lastRendered && writtenFrom(render.lastRendered, 'called at', () => locate(frame, tag));
  out.writeValue(text, parsed.source, tag.colno, rendered);
}
