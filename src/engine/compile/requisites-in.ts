import type { SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { PyDict } from '../../base/python/dict.ts';
import { itemOrigins } from '../../base/python/origin.ts';
import { repr, str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import { about, forEachState, keyOf, type Declaration, type DeclaredState } from './declaration.ts';
import type { Exclusions } from './exclude.ts';
import { extendArgument } from './extend.ts';
import type { Problems } from './problems.ts';
import { StateIndex, type FoundState } from './state-index.ts';
import { withoutFunction } from './verify.ts';

/** The arguments that change another state, or take from one. */
const REACHING = new Set('require_in watch_in onfail_in onchanges_in prereq_in prereq use use_in'.split(' '));
const NOT_INHERITED = new Set([...REACHING, ...'require watch onfail onfail_stop onchanges name names'.split(' ')]);

interface RequisiteIn {
  /** Missing for a bare ID or name. */
  readonly module: string | undefined;
  readonly name: string;
  readonly location: SourceLocation | undefined;
}

function referencesOf(targets: Value[] | PyDict, fallback: SourceLocation | undefined): RequisiteIn[] {
  const items = Array.isArray(targets) ? targets : [...targets].map((pair) => new PyDict([pair]));
  return items.map((item, index) => {
    const module = keyOf(item);
    const name = str((item instanceof PyDict ? item.values()[0] : item) ?? null);
    const location = (Array.isArray(targets) && itemOrigins.get(targets)?.[index]) || fallback;
    return { module: module === 'id' ? undefined : module, name, location };
  });
}

/** Works out what each state is given by others. All read the states as they were written, so `use` does not chain. */
class Resolver {
  /** By the name that was used for the receiver, which is the order in which Salt adds them. */
  readonly #gifts = new Map<string, [receiver: DeclaredState, arg: PyDict][]>();

  constructor(
    private readonly index: StateIndex,
    private readonly exclusions: Exclusions,
    private readonly problems: Problems,
  ) {}

  read(from: FoundState, arg: PyDict, key: string): void {
    const [targets = null, location] = [arg.get(key), arg.originOf(key)];
    if (targets === null || (!key.startsWith('use') && this.exclusions.names(from.owner))) return;
    if (!Array.isArray(targets) && !(targets instanceof PyDict)) {
      const hint = `Write it on its own line under '- ${key}:', after '- '.`;
      return this.problems.warn(about(from.owner, `does not give '${key}' a list, so it is ignored`, location, hint));
    }
    for (const reference of referencesOf(targets, location)) {
      for (const to of this.#find(from.owner, key, reference)) this.#link(key, from, to, reference);
    }
  }

  apply(): void {
    for (const gifts of this.#gifts.values()) for (const [receiver, arg] of gifts) extendArgument(receiver, arg);
  }

  #find(owner: Declaration, key: string, { module, name, location }: RequisiteIn): readonly FoundState[] {
    if (module?.includes('.')) {
      this.problems.add(about(owner, `has the invalid requisite type '${module}'`, location, withoutFunction(module)));
      return [];
    }
    const found = module === 'sls' ? this.index.inSls(name) : this.index.find(module, name);
    const strict = module !== undefined && module !== 'sls' && key.endsWith('_in') && key !== 'use_in';
    const what = `has a '${key}' of ${repr(module ? `${module}: ${name}` : name)}`;
    const dangling = found.length === 0 && { reference: { module, name } };
    if (strict && found.length !== 1) {
      const problem = `${what}, which is ${found.length > 0 ? 'ambiguous' : 'not part of the high state'}`;
      this.problems.add(() => ({ ...about(owner, problem, location, this.index.explain(module, name)), ...dangling }));
      return [];
    }
    // The run itself reports a prereq that is missing.
    if (found.length === 0 && key !== 'prereq') {
      this.problems.warn({ ...about(owner, `${what}, which matches no state and is ignored`, location), ...dangling });
    }
    return found;
  }

  #link(key: string, from: FoundState, to: FoundState, { module, name, location }: RequisiteIn): void {
    if (key === 'use') return this.#inherit(from, to.state);
    if (key === 'use_in') return this.#inherit(to, from.state);
    const requisite = (kind: string, state: DeclaredState, called: string): PyDict => {
      const targets = [new PyDict().set(state.module, called, location)];
      itemOrigins.set(targets, [location]);
      return new PyDict().set(kind, targets, location);
    };
    const [giver, receiver] = [from.owner.id, module && module !== 'sls' ? name : to.owner.id];
    if (key === 'prereq') return this.#give(to.owner.id, to.state, requisite('prerequired', from.state, giver));
    if (key === 'prereq_in') this.#give(giver, from.state, requisite('prerequired', to.state, receiver));
    this.#give(receiver, to.state, requisite(key.replace('_in', ''), from.state, giver));
  }

  #inherit({ owner, state }: FoundState, model: DeclaredState): void {
    const own = new Set(state.args.map(keyOf));
    for (const arg of model.args) {
      const key = keyOf(arg) ?? '';
      if (arg.size === 1 && !own.has(key) && !NOT_INHERITED.has(key)) this.#give(owner.id, state, arg);
    }
  }

  #give(name: string, receiver: DeclaredState, arg: PyDict): void {
    const gifts = this.#gifts.get(name) ?? [];
    gifts.push([receiver, arg]);
    this.#gifts.set(name, gifts);
  }
}

/** Resolves `use` and the `_in` forms into plain arguments, and marks what each `prereq` points at. */
export function resolveRequisitesIn(
  declarations: readonly Declaration[],
  exclusions: Exclusions,
  disabled: readonly string[],
  problems: Problems,
): void {
  let resolver: Resolver | undefined;
  forEachState(declarations, (owner, state) => {
    state.args.forEach((arg) => {
      const key = keyOf(arg) ?? '';
      if (!REACHING.has(key) || disabled.includes(key)) return;
      resolver ??= new Resolver(new StateIndex(declarations), exclusions, problems);
      resolver.read({ owner, state }, arg, key);
    });
  });
  resolver?.apply();
}
