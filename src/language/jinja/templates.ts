import type nodes from 'nunjucks/src/nodes.js';
import { QctlError, type SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { stockHint } from '../../base/diagnostics/stock-hint.ts';
import { sequenceItems } from '../../base/python/iterate.ts';
import { repr } from '../../base/python/repr.ts';
import { calling, text } from '../../base/python/signature.ts';
import { PyObject, type Value } from '../../base/python/value.ts';
import type { Source } from '../../base/source.ts';
import { addBlocks } from './blocks.ts';
import { placed, reachedFrom, writtenFrom } from './errors.ts';
import { evaluate } from './evaluate.ts';
import { execute } from './execute.ts';
import { findFilter } from './filters/index.ts';
import { locate, type Frame, type Parsed, type TemplateRun } from './frame.ts';
import { CallSite } from './lookup.ts';
import { Output } from './output.ts';
import type { Render } from './render-state.ts';
import type { Template } from './render.ts';
import { Scope } from './scope.ts';
import type { Expression, Include } from './syntax/nodes.ts';
import { parseTemplate } from './syntax/parse.ts';
import { wait, type Task } from './task.ts';
import { findTest } from './tests.ts';
import { Undefined } from './undefined.ts';

/** A template that has run: its text, and the names that it set. */
export class Module extends PyObject {
  readonly typeName = 'TemplateModule';

  constructor(
    readonly name: string,
    private readonly run: TemplateRun,
  ) {
    super();
  }

  get output(): Source {
    return this.run.out;
  }

  override attribute(name: string): Value | undefined {
    return this.run.exported.has(name) ? this.run.top.get(name) : undefined;
  }

  override names(): Iterable<string> {
    return this.run.exported;
  }

  override str(): string {
    return this.output.text;
  }

  override repr(): string {
    return `<TemplateModule ${repr(this.name)}>`;
  }
}

function parse(render: Render, template: Template): Parsed {
  const { tree, source } = parseTemplate(template.source, render.syntax);
  for (const node of tree.required) {
    try {
      if (node.typename === 'Filter') findFilter(node.name.value);
      else findTest(node.parts.name);
    } catch (error) {
      throw placed(error, () => source.locate(node.colno));
    }
  }
  return { template, tree, source };
}

/** Runs a template, then each one that it extends. */
function* runFrom(render: Render, run: TemplateRun, parsed: Parsed): Task<void> {
  yield* execute(parsed.tree.body, { render, run, parsed, scope: run.top, out: run.out, autoescape: false });
  const { parent } = run;
  if (!parent) return;
  run.parent = undefined;
  try {
    yield* render.deeper(runFrom(render, run, parent.parsed));
  } catch (error) {
    throw placed(reachedFrom(error, 'extended at', parent.location), () => parent.location);
  }
}

function* runTemplate(render: Render, first: Parsed, outer: Scope): Task<Module> {
  const out = new Output(first.source, render.options.secrets);
  const run: TemplateRun = { top: new Scope(outer), out, exported: new Set(), blocks: new Map() };
  addBlocks(run, first);
  yield* runFrom(render, run, first);
  out.endLine();
  return new Module(first.template.name, run);
}

export function* renderRoot(render: Render, template: Template): Task<Source> {
  const scope = new Scope(new Scope(render.globals, render.options.variables), template.variables);
  return (yield* runTemplate(render, parse(render, template), scope)).output;
}

function* load(name: string, { render, parsed: from }: Frame): Task<Parsed | undefined> {
  const key = `${from.template.name}\0${name}`;
  if (!render.loaded.has(key)) {
    const template = yield* wait(render.options.load?.(name, from.template));
    render.loaded.set(key, template && parse(render, template));
  }
  return render.loaded.get(key);
}

/** Does `use` with the first template of those that `node` names. Errors in there say how it was reached. */
function* withTemplate<T>(
  node: Expression,
  frame: Frame,
  how: 'imported' | 'included' | 'extended',
  use: (parsed: Parsed) => Task<T>,
  ifMissing?: T,
): Task<T> {
  const value = yield* evaluate(node, frame);
  const choices = sequenceItems(value)?.filter((choice) => !(choice instanceof Undefined)) ?? [value];
  const names = choices.map((choice) => calling('the name of a template', () => text(choice)));
  const location = (): SourceLocation => locate(frame, node);
  try {
    for (const name of names) {
      const parsed = yield* load(name, frame);
      if (parsed) return yield* use(parsed);
    }
  } catch (error) {
    throw reachedFrom(error, `${how} at`, location());
  }
  if (ifMissing !== undefined) return ifMissing;
  throw new QctlError(`the template ${names.map(repr).join(' or ')} is not found`, {
    location: location(),
    hint: names.some((name) => name.startsWith('/'))
      ? "A qube's states can import by an absolute path only what file_roots serves, and never a pillar file."
      : (stockHint(names[0] ?? '') ??
        "A name starts at the root of this environment; begin it with './' to start beside this file."),
  });
}

function* moduleOf(parsed: Parsed, frame: Frame, withContext: boolean | null): Task<Module> {
  const { render } = frame;
  const { name, variables } = parsed.template;
  if (withContext)
    return yield* render.deeper(
      runTemplate(render, parsed, new Scope(new Scope(undefined, variables), frame.scope.visible())),
    );
  const module =
    render.modules.get(name) ??
    (yield* render.deeper(runTemplate(render, parsed, new Scope(render.globals, variables))));
  render.modules.set(name, module);
  return module;
}

/** What a template imports is not passed on to those that import it. */
function bindImport(name: string, value: Value, { scope, run }: Frame): void {
  scope.own.set(name, value);
  if (scope === run.top) run.exported.delete(name);
}

function importModule(node: nodes.Import | nodes.FromImport, frame: Frame): Task<Module> {
  return withTemplate(node.template, frame, 'imported', (parsed) => moduleOf(parsed, frame, node.withContext));
}

export function* executeImport(node: nodes.Import, frame: Frame): Task<void> {
  bindImport(node.target.value, yield* importModule(node, frame), frame);
}

export function* executeFromImport(node: nodes.FromImport, frame: Frame): Task<void> {
  const module = yield* importModule(node, frame);
  for (const { key, value: alias } of node.names.children) {
    const value = module.attribute(key.value);
    const missing = new CallSite(frame, key).missing(() => ({
      message: `${module.name} does not set '${key.value}'`,
      hint: didYouMean(key.value, module.names()),
    }));
    bindImport(alias.value, value === undefined ? missing : value, frame);
  }
}

export function* executeInclude({ parts }: Include, frame: Frame): Task<void> {
  const use = (parsed: Parsed): Task<Module | null> => moduleOf(parsed, frame, parts.withContext);
  const module = yield* withTemplate(parts.template, frame, 'included', use, parts.ignoreMissing ? null : undefined);
  if (module) frame.out.copy(writtenFrom(module.output, 'included at', () => locate(frame, parts.template)));
}

export function* executeExtends(node: nodes.Extends, frame: Frame): Task<void> {
  const { run, scope } = frame;
  if (scope !== run.top) throw new QctlError("'extends' cannot be inside a loop, a macro or a block");
  if (run.parent) throw new QctlError('a template can extend only one other');
  const parsed = yield* withTemplate(node.template, frame, 'extended', wait<Parsed>);
  addBlocks(run, parsed);
  run.parent = { parsed, location: locate(frame, node.template) };
}
