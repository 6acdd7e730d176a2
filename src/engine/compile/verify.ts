import { PyDict } from '../../base/python/dict.ts';
import { itemOrigins } from '../../base/python/origin.ts';
import { repr, str } from '../../base/python/repr.ts';
import { about, forEachState, keyOf, type Declaration, type DeclaredState } from './declaration.ts';
import type { Problems } from './problems.ts';

/** The requisites whose form Salt checks before it runs anything. */
const CHECKED_REQUISITES = ['require', 'watch', 'prereq', 'onchanges'];

function verifyFunction(owner: Declaration, { module, functions, location }: DeclaredState, problems: Problems): void {
  if (functions.length === 0 && (module === 'require' || module === 'watch')) {
    const hint = `Move it under the state, as '- ${module}:'.`;
    return problems.warn(about(owner, `has a '${module}' outside its state, which is ignored`, location, hint));
  }
  if (functions.length === 0) {
    const hint = `Write '${module}.FUNCTION:'. 'qctl doc ${module}' lists the functions.`;
    return problems.add(about(owner, `declares no function for '${module}'`, location, hint));
  }
  const stray =
    functions.find(({ name }) => /[ :]/.test(name.trim())) ?? (functions.length > 1 ? functions[0] : undefined);
  if (!stray) return;
  const problem =
    functions.length > 1
      ? `declares too many functions for '${module}': ${functions.map(({ name }) => repr(name)).join(', ')}`
      : `has ${repr(stray.name)} where a function of '${module}' is expected`;
  problems.add(about(owner, problem, stray.location, "An argument is written '- key: value', with ': ' in between."));
}

function verifyRequisite(owner: Declaration, arg: PyDict, key: string, problems: Problems): void {
  const targets = arg.get(key);
  const location = arg.originOf(key);
  const usage = `Put each state on its own line under '- ${key}:', as '- ID' or '- module: ID'.`;
  if (arg.size > 1) {
    const other = arg.keys()[1]!;
    return problems.add(about(owner, `has '${str(other)}' in the same item as '${key}'`, arg.originOf(other), usage));
  }
  if (!Array.isArray(targets)) return problems.add(about(owner, `does not give '${key}' a list`, location, usage));
  targets.forEach((target, index) => {
    if (typeof target === 'string') return;
    const module = keyOf(target);
    const at = itemOrigins.get(targets)?.[index] ?? location;
    const name = target instanceof PyDict ? target.values()[0] : undefined;
    if (module === undefined || name instanceof PyDict || Array.isArray(name)) {
      problems.add(about(owner, `has the illegal requisite ${repr(target)}`, at, usage));
    } else if (module.includes('.')) {
      problems.add(about(owner, `has the invalid requisite type '${module}'`, at, withoutFunction(module)));
    }
  });
}

export function withoutFunction(state: string): string {
  return `A requisite names only the module. Did you mean '${state.split('.')[0]}'?`;
}

/** Checks the form of each state. Whether its function and arguments exist is left to the run. */
export function verifyDeclarations(declarations: readonly Declaration[], problems: Problems): void {
  forEachState(declarations, (owner, state) => {
    verifyFunction(owner, state, problems);
    state.args.forEach((arg) => {
      const key = keyOf(arg);
      if (key !== undefined && CHECKED_REQUISITES.includes(key)) verifyRequisite(owner, arg, key, problems);
      if (!arg.has('names') || Array.isArray(arg.get('names'))) return;
      const hint = "Put each name on its own line under '- names:', after '- '.";
      problems.add(about(owner, "does not give 'names' a list", arg.originOf('names'), hint));
    });
  });
}
