/** What one target's run remembers between states, such as the installed packages. */
export class Memo {
  readonly #kept = new Map<() => unknown, unknown>();

  /** The run's one instance of what `create` makes. The function is the key, so define it once, in a module. */
  of<T>(create: () => T): T {
    if (!this.#kept.has(create)) this.#kept.set(create, create());
    return this.#kept.get(create) as T;
  }
}
