import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { keyOf, type Declaration, type DeclaredState } from './declaration.ts';

export interface FoundState {
  readonly owner: Declaration;
  readonly state: DeclaredState;
}

function append(lists: Map<string, FoundState[]>, key: string, found: FoundState): void {
  const list = lists.get(key);
  if (!list) lists.set(key, [found]);
  else if (list.at(-1)?.state !== found.state) list.push(found);
}

/** Finds the states that `extend`, `use` and the `_in` forms point at, each in constant time. */
export class StateIndex {
  readonly #byId = new Map<string, Declaration>();
  readonly #bySls = new Map<string, FoundState[]>();
  readonly #byName = new Map<string, FoundState[]>();
  /** Salt also finds a state by the value of any other argument. */
  readonly #byValue = new Map<string, FoundState[]>();

  constructor(declarations: readonly Declaration[]) {
    for (const owner of declarations) {
      this.#byId.set(owner.id, owner);
      for (const state of owner.states.values()) {
        append(this.#bySls, owner.sls ?? '', { owner, state });
        for (const arg of state.args) {
          const [value] = arg.values();
          if (typeof value !== 'string') continue;
          append(keyOf(arg) === 'name' ? this.#byName : this.#byValue, value, { owner, state });
        }
      }
    }
  }

  withId(id: string): Declaration | undefined {
    return this.#byId.get(id);
  }

  inSls(sls: string): readonly FoundState[] {
    return this.#bySls.get(sls) ?? [];
  }

  /** By ID, or else by name. With no module, only the first state that fits. */
  find(module: string | undefined, name: string): readonly FoundState[] {
    const owner = this.#byId.get(name);
    const state = module === undefined ? owner?.states.values().next().value : owner?.states.get(module);
    if (owner && state) return [{ owner, state }];
    if (module === undefined) return this.#byName.get(name)?.slice(0, 1) ?? [];
    const within = (lists: Map<string, FoundState[]>): FoundState[] =>
      lists.get(name)?.filter((found) => found.state.module === module) ?? [];
    const named = within(this.#byName);
    return named.length > 0 ? named : within(this.#byValue);
  }

  /** Why `find` did not give exactly one state. */
  explain(module: string | undefined, name: string): string {
    const ids = this.find(module, name).map(({ owner }) => `'${owner.id}'`);
    if (ids.length > 1) return `That fits several states. Use one of their IDs: ${ids.slice(0, 10).join(', ')}.`;
    const modules = [...(this.#byId.get(name)?.states.keys() ?? [])];
    if (modules.length > 0) return `That ID has no '${module}' state, but it has: ${modules.join(', ')}.`;
    const near = didYouMean(name, [...this.#byId.keys(), ...this.#byName.keys()]);
    return near ?? "Check the ID, and that its SLS is part of this run: 'include' it.";
  }
}
