/** Keeps what was made from each text, and starts afresh once it is full. */
export class BoundedCache<T> {
  readonly #kept = new Map<string, T>();

  constructor(private readonly most: number) {}

  of(key: string, make: () => T): T {
    if (this.#kept.has(key)) return this.#kept.get(key) as T;
    const made = make();
    if (this.#kept.size >= this.most) this.#kept.clear();
    this.#kept.set(key, made);
    return made;
  }
}
