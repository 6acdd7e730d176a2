import type { SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { deepCopy } from '../../base/python/data.ts';
import { PyDict } from '../../base/python/dict.ts';
import { itemOrigins } from '../../base/python/origin.ts';
import { repr, str, typeName } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import { about, forEachState, type Declaration, type DeclaredState } from './declaration.ts';
import type { IncludeGraph } from './include-graph.ts';
import type { Problems } from './problems.ts';

/** One state to run. */
export interface Chunk {
  readonly id: string;
  readonly name: string;
  /** The module, such as `file`. */
  readonly state: string;
  readonly fun: string;
  readonly sls: string | undefined;
  readonly saltenv: string;
  /** Where its ID was written. */
  readonly location: SourceLocation | undefined;
  /** Salt's low chunk, as `state.show_lowstate` prints it. Each key carries its origin. */
  readonly low: PyDict;
  /** Of the whole run. */
  readonly includes?: IncludeGraph;
}

interface NamesEntry {
  readonly entry: Value;
  readonly location: SourceLocation | undefined;
}

function lowOf(owner: Declaration, state: DeclaredState, problems: Problems): PyDict {
  const low = new PyDict().set('state', state.module, state.location).set('name', owner.id, owner.location);
  if (owner.sls !== undefined) low.set('__sls__', owner.sls);
  if (owner.saltenv !== undefined) low.set('__env__', owner.saltenv);
  low.set('__id__', owner.id, owner.location);
  const add = (value: Value, key: Value, origin: SourceLocation | undefined): void => {
    if (key === 'names' || key === 'state') return;
    if (key !== 'name' || typeof value === 'string') return void low.set(key, deepCopy(value), origin);
    low.set(key, owner.id, owner.location);
    // An empty `name:` plainly means the ID, and Qubes' own states have one.
    if (value === null) return;
    const problem = `has a name that is a ${typeName(value)}, not a string, so its ID is used instead`;
    problems.warn(about(owner, problem, origin, 'Put the name in quotes.'));
  };
  state.args.forEach((arg) => arg.forEach(add));
  return low;
}

/** The entries under `names`, each once. */
function namesOf({ args }: DeclaredState): NamesEntry[] {
  if (!args.some((arg) => arg.has('names'))) return [];
  const entries = new Map<string, NamesEntry>();
  for (const arg of args) {
    const names = arg.get('names');
    if (!Array.isArray(names)) continue;
    for (const [index, entry] of names.entries()) {
      const location = itemOrigins.get(names)?.[index] ?? arg.originOf('names');
      if (!entries.has(repr(entry))) entries.set(repr(entry), { entry, location });
    }
  }
  return [...entries.values()];
}

/** An entry is a name, or a name with arguments of its own. */
function lowForName(owner: Declaration, shared: PyDict, { entry, location }: NamesEntry, problems: Problems): PyDict {
  const [name, own = null] = (entry instanceof PyDict && [...entry][0]) || [entry];
  const low = deepCopy(shared).set('name', name, location);
  const args = own ?? [];
  if (!Array.isArray(args) || !args.every((arg) => arg instanceof PyDict)) {
    const hint = "Its own arguments go under it, each as '- key: value'. Put a name that holds ': ' in quotes.";
    problems.add(about(owner, `does not give the name ${repr(name)} a list of arguments`, location, hint));
    return low;
  }
  for (const arg of args) for (const [key, value] of arg) low.set(key, deepCopy(value), arg.originOf(key));
  return low;
}

/** A chunk for each state, or for each of its `names`. They are not yet in order. */
export function chunksOf(
  declarations: readonly Declaration[],
  defaultEnvironment: string,
  problems: Problems,
): Chunk[] {
  const chunks: Chunk[] = [];
  forEachState(declarations, (owner, state) => {
    const { id, sls, saltenv = defaultEnvironment, location } = owner;
    const fun = state.functions[0];
    if (!fun) return;
    const shared = lowOf(owner, state, problems);
    const named = namesOf(state).map((entry, i) => lowForName(owner, shared, entry, problems).set('name_order', i + 1));
    (named.length > 0 ? named : [shared]).forEach((low) => {
      low.set('fun', fun.name, fun.location);
      const name = str(low.get('name') ?? null);
      chunks.push({ id, name, state: state.module, fun: fun.name, sls, saltenv, location, low });
    });
  });
  return chunks;
}
