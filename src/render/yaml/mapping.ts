import { QctlError } from '../../diagnostics/diagnostic.ts';
import { formatLocation } from '../../diagnostics/format.ts';
import { PyDict } from '../python/dict.ts';
import type { Origin } from '../python/origin.ts';
import { str } from '../python/repr.ts';
import type { Value } from '../python/value.ts';

function conflict(key: Value, location: Origin | undefined, first: Origin | undefined): QctlError {
  const where = first && formatLocation(first);
  const hint =
    location && where === formatLocation(location)
      ? 'This line is rendered more than once, by a loop or a macro. Put something that varies in the key.'
      : `It is also set at ${where}. Rename one of the two, or join them.`;
  return new QctlError(`found conflicting ID '${str(key)}'`, { location, hint });
}

/** Collects the keys of one mapping. Salt refuses a key that is written twice, and one that is merged in twice. */
export class MappingBuilder {
  readonly #own = new PyDict();
  #merged: PyDict[] | undefined;

  add(key: Value, value: Value, location: Origin): void {
    if (key instanceof PyDict || Array.isArray(key)) {
      const hint = 'Put the text in quotes. If it is {{ Jinja }}, it was not rendered.';
      throw new QctlError('found unacceptable key: a list or a mapping cannot be one', { location, hint });
    }
    if (this.#own.has(key)) throw conflict(key, location, this.#own.originOf(key));
    this.#own.set(key, value, location);
  }

  /** Takes the value of a `<<` key. */
  merge(value: Value, location: Origin): void {
    for (const other of Array.isArray(value) ? value.toReversed() : [value]) {
      if (!(other instanceof PyDict)) {
        throw new QctlError('expected a mapping or list of mappings for merging', { location });
      }
      (this.#merged ??= []).push(other);
    }
  }

  build(ordered: boolean): PyDict {
    const dict = this.#merged ? this.#joinedWith(this.#merged) : this.#own;
    dict.ordered = ordered;
    return dict;
  }

  #joinedWith(merged: readonly PyDict[]): PyDict {
    const all = new PyDict();
    for (const part of [...merged, this.#own]) {
      for (const [key, value] of part) {
        if (part !== this.#own && this.#own.has(key)) continue;
        if (all.has(key)) throw conflict(key, part.originOf(key), all.originOf(key));
        all.set(key, value, part.originOf(key));
      }
    }
    return all;
  }
}
