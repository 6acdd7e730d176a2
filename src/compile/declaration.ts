import type { Diagnostic, SourceLocation } from '../diagnostics/diagnostic.ts';
import { PyDict } from '../render/python/dict.ts';
import { itemOrigins } from '../render/python/origin.ts';
import { repr, str, typeName } from '../render/python/repr.ts';
import type { Value } from '../render/python/value.ts';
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
  return arg instanceof PyDict && arg.size > 0 ? str(arg.keys()[0]!) : undefined;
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

function readState(owner: Declaration, body: PyDict, key: Value, problems: Problems): DeclaredState | undefined {
  const [module, items = null, location] = [str(key), body.get(key), body.originOf(key)];
  if (!Array.isArray(items)) {
    const problem = items === null ? `has a trailing colon after '${module}'` : `does not give '${module}' a list`;
    return void problems.add(about(owner, problem, location, shapeHint(module, items)));
  }
  const [functions, args] = [[], []] as [DeclaredState['functions'][number][], PyDict[]];
  for (const [index, item] of items.entries()) {
    const at = itemOrigins.get(items)?.[index] ?? location;
    if (typeof item === 'string') functions.push({ name: item, location: at });
    else if (item instanceof PyDict) args.push(item);
    else if (item !== null) {
      problems.warn(about(owner, `has the argument ${repr(item)}, which is ignored`, at, "Write '- key: value'."));
    }
  }
  return { module, location, functions, args };
}

/** The IDs of high data, or of an extension. Names that start with `__` are Salt's own. */
export function readDeclarations(high: PyDict, problems: Problems): Declaration[] {
  const declarations = [];
  for (const [id, body] of high) {
    if (str(id).startsWith('__')) continue;
    const [sls, saltenv] = ['__sls__', '__env__'].map((key) =>
      body instanceof PyDict && body.has(key) ? str(body.get(key)!) : undefined,
    );
    const owner: Declaration = { id: str(id), sls, saltenv, location: high.originOf(id), states: new Map() };
    if (typeof id !== 'string') {
      problems.add(about(owner, `is not a string, but a ${typeName(id)}`, undefined, 'Put it in quotes.'));
    }
    if (!(body instanceof PyDict)) {
      problems.add(about(owner, `is not a dictionary, but a ${typeName(body)}`, undefined));
      continue;
    }
    for (const key of body.keys()) {
      const state = str(key).startsWith('__') ? undefined : readState(owner, body, key, problems);
      if (state) owner.states.set(state.module, state);
    }
    declarations.push(owner);
  }
  return declarations;
}
