import type { Value } from '../../base/python/value.ts';

/** A function stands for a value that is costly to make and seldom used. It gives the same one each time. */
export type Variable = Value | (() => Value);

export const valueOf = (variable: Variable): Value => (typeof variable === 'function' ? variable() : variable);

/** Variables, over those of the enclosing scope. A loop, a macro or a `with` has its own; an `if` has none. */
export class Scope {
  /** What the template has set here. It hides what was given. */
  readonly own = new Map<string, Value>();

  constructor(
    private readonly outer?: Scope,
    private readonly given?: ReadonlyMap<string, Variable>,
  ) {}

  get(name: string): Value | undefined {
    const value = this.own.get(name);
    if (value !== undefined) return value;
    const given = this.given?.get(name);
    return given === undefined ? this.outer?.get(name) : valueOf(given);
  }

  /** Everything that can be seen from here, as it is now. */
  visible(): Map<string, Variable> {
    const all = this.outer?.visible() ?? new Map<string, Variable>();
    this.given?.forEach((variable, name) => all.set(name, variable));
    this.own.forEach((value, name) => all.set(name, value));
    return all;
  }
}
