import type { Diagnostic, SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { PyDict } from '../../base/python/dict.ts';
import { itemOrigins } from '../../base/python/origin.ts';
import { repr, str, typeName } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import type { Problems } from './problems.ts';
import { notCompiled } from './sls-file.ts';

/** One module's state under an ID. */
export interface DeclaredState {
  readonly module: string;
  readonly location: SourceLocation | undefined;
  /** One in a sound state, and at most one in an extension. */
  functions: readonly { readonly name: string; readonly location: SourceLocation | undefined }[];
  /** As written: each is a dict, nearly always of one key. */
  readonly args: PyDict[];
}

/** An ID of the high data, or an extension of one. */
export interface Declaration {
  readonly id: string;
  readonly sls: string | undefined;
  readonly saltenv: string | undefined;
  readonly location: SourceLocation | undefined;
  readonly states: Map<string, DeclaredState>;
}

/** The name of an argument. Salt looks only at the first key of one that has several. */
export function keyOf(arg: Value): string | undefined {
  const key = arg instanceof PyDict ? arg.firstKey() : undefined;
  return key === undefined ? undefined : str(key);
}

/** A message that starts with the ID and its SLS. */
export function about(
  owner: Declaration,
  problem: string,
  location: SourceLocation | undefined,
  hint?: string,
): Diagnostic {
  const message = `ID '${owner.id}'${owner.sls === undefined ? '' : ` in SLS '${owner.sls}'`} ${problem}`;
  return { message, location: location ?? owner.location, hint, headline: notCompiled(owner) };
}

function shapeHint(module: string, args: Value): string {
  if (module === 'name' || !module.includes('.')) {
    return "Only states such as 'file.managed:' go right under an ID. Arguments go under the state, after '- '.";
  }
  if (args === null) return `With no arguments, write '${module}: []', or the ID and '${module}' on one line.`;
  return "Put '- ' before each argument.";
}

function readState(
  owner: Declaration,
  module: string,
  items: Value,
  location: SourceLocation | undefined,
  problems: Problems,
): void {
  if (!Array.isArray(items)) {
    const problem = items === null ? `has a trailing colon after '${module}'` : `does not give '${module}' a list`;
    return problems.add(about(owner, problem, location, shapeHint(module, items)));
  }
  const functions: DeclaredState['functions'][number][] = [];
  const args: PyDict[] = [];
  items.forEach((item, index) => {
    if (item instanceof PyDict) return void args.push(item);
    const at = itemOrigins.get(items)?.[index] ?? location;
    if (typeof item === 'string') functions.push({ name: item, location: at });
    else if (item !== null) {
      problems.warn(about(owner, `has the argument ${repr(item)}, which is ignored`, at, "Write '- key: value'."));
    }
  });
  owner.states.set(module, { module, location, functions, args });
}

function textAt(body: Value, key: string): string | undefined {
  const value = body instanceof PyDict ? body.get(key) : undefined;
  return value === undefined ? undefined : str(value);
}

/** The IDs of high data, or of an extension. Names that start with `__` are Salt's own. */
export function readDeclarations(high: PyDict, problems: Problems): Declaration[] {
  const declarations: Declaration[] = [];
  high.forEach((body, key, location) => {
    const id = str(key);
    if (id.startsWith('__')) return;
    const owner: Declaration = {
      id,
      sls: textAt(body, '__sls__'),
      saltenv: textAt(body, '__env__'),
      location,
      states: new Map(),
    };
    if (typeof key !== 'string') {
      problems.add(about(owner, `is not a string, but a ${typeName(key)}`, undefined, 'Put it in quotes.'));
    }
    if (!(body instanceof PyDict)) {
      return problems.add(about(owner, `is not a dictionary, but a ${typeName(body)}`, undefined));
    }
    body.forEach((items, module, origin) => {
      if (!str(module).startsWith('__')) readState(owner, str(module), items, origin, problems);
    });
    declarations.push(owner);
  });
  return declarations;
}

/** Visits each state of each ID, in order. */
export function forEachState(
  declarations: readonly Declaration[],
  visit: (owner: Declaration, state: DeclaredState) => void,
): void {
  declarations.forEach((owner) => owner.states.forEach((state) => visit(owner, state)));
}
