import { QctlError } from '../diagnostics/diagnostic.ts';
import { truthy } from '../python/compare.ts';
import { toDict, type Data } from '../python/data.ts';
import { PyDict } from '../python/dict.ts';
import { str, typeName } from '../python/repr.ts';
import type { Value } from '../python/value.ts';

/** The merged settings, Salt's `opts`. Each key remembers the file and line that set it. */
export class Settings {
  constructor(readonly values: PyDict) {}

  get(key: string): Value {
    return this.values.get(key) ?? null;
  }

  flag(key: string): boolean {
    return truthy(this.get(key));
  }

  string(key: string): string | undefined {
    const value = this.get(key);
    if (value instanceof PyDict || Array.isArray(value)) throw this.wrongType(key, 'a single value');
    return value === null ? undefined : str(value);
  }

  /** One value counts as a list of one. */
  strings(key: string): string[] {
    const value = this.get(key);
    if (value instanceof PyDict) throw this.wrongType(key, 'a list');
    return value === null ? [] : Array.isArray(value) ? value.map(str) : [str(value)];
  }

  dict(key: string): PyDict {
    const value = this.get(key) ?? new PyDict();
    if (!(value instanceof PyDict)) throw this.wrongType(key, 'a mapping');
    return value;
  }

  with(overrides: Readonly<Record<string, Data | undefined>>): Settings {
    const values = this.values.copy();
    for (const [key, value] of toDict(overrides)) values.set(key, value);
    return new Settings(values);
  }

  private wrongType(key: string, wanted: string): QctlError {
    const location = this.values.originOf(key);
    return new QctlError(`the setting ${key} must be ${wanted}, not a ${typeName(this.get(key))}`, { location });
  }
}
