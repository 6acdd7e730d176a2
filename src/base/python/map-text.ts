import { PyDict } from './dict.ts';
import { PyFloat, PyObject, PyTuple, type Value } from './value.ts';

type Rewrite = (text: string) => string;

/** For the parts that are not to be rewritten as other text is. */
interface Exceptions {
  readonly dict?: (dict: PyDict) => PyDict;
  readonly key?: Rewrite;
  readonly number?: (number: number | bigint | PyFloat) => Value;
}

function mapBytes(bytes: Uint8Array, rewrite: Rewrite): Uint8Array {
  const text = Buffer.from(bytes).toString();
  const rewritten = rewrite(text);
  return rewritten === text ? bytes : Buffer.from(rewritten);
}

/** A copy with all of its text rewritten. Keys that become equal are numbered, so that no entry hides another. */
export function mapText(value: Value, rewrite: Rewrite, exceptions: Exceptions = {}): Value {
  const map = (item: Value): Value => mapText(item, rewrite, exceptions);
  if (typeof value === 'string') return rewrite(value);
  if (typeof value === 'number' || typeof value === 'bigint' || value instanceof PyFloat)
    return exceptions.number?.(value) ?? value;
  if (value instanceof Uint8Array) return mapBytes(value, rewrite);
  if (Array.isArray(value)) return value.map(map);
  if (value instanceof PyTuple) return new PyTuple(value.items.map(map));
  if (value instanceof PyObject) return map(value.toData?.() ?? value.str());
  if (!(value instanceof PyDict)) return value;
  const dict = new PyDict();
  (exceptions.dict?.(value) ?? value).forEach((item, oldKey) => {
    const key = typeof oldKey === 'string' ? (exceptions.key ?? rewrite)(oldKey) : map(oldKey);
    dict.set(typeof key === 'string' && dict.has(key) ? `${key} (${dict.size})` : key, map(item));
  });
  return dict;
}
