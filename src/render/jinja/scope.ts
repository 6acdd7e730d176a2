import type { Value } from '../python/value.ts';

/** Variables, over those of the enclosing scope. A loop, a macro or a `with` has its own; an `if` has none. */
export class Scope {
  readonly own: Map<string, Value>;

  constructor(
    private readonly outer?: Scope,
    variables?: Iterable<readonly [string, Value]>,
  ) {
    this.own = new Map(variables);
  }

  get(name: string): Value | undefined {
    const value = this.own.get(name);
    return value === undefined ? this.outer?.get(name) : value;
  }

  /** Everything that can be seen from here, as it is now. */
  visible(): Map<string, Value> {
    const all = this.outer?.visible() ?? new Map<string, Value>();
    for (const [name, value] of this.own) all.set(name, value);
    return all;
  }
}
