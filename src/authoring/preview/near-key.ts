import { nearName } from '../../base/diagnostics/near-name.ts';
import { PyDict } from '../../base/python/dict.ts';
import type { Origin } from '../../base/python/origin.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';

export interface NearKey {
  readonly path: string;
  readonly origin: Origin | undefined;
}

const underscored = (path: string): string => path.toLowerCase().replace(/[-:.]/g, '_');

/** The key that differs only in what parts its words, as `smtp:port` does from `smtp_port`. */
function respelled(data: PyDict, wanted: string): NearKey | undefined {
  for (const [key, value] of data) {
    const words = underscored(str(key));
    if (words === wanted) return { path: str(key), origin: data.originOf(key) };
    const inner =
      value instanceof PyDict && wanted.startsWith(`${words}_`) && respelled(value, wanted.slice(words.length + 1));
    if (inner) return { ...inner, path: `${str(key)}:${inner.path}` };
  }
  return undefined;
}

/** Each part is compared by itself, so that a long common start does not make `mail:host` look like `mail:port`. */
function misspelled(data: PyDict, parts: readonly string[]): NearKey | undefined {
  let [holder, origin]: [Value | undefined, Origin | undefined] = [data, undefined];
  const path: string[] = [];
  for (const part of parts) {
    if (!(holder instanceof PyDict)) return undefined;
    const key: string | undefined = holder.has(part) ? part : nearName(part, holder.keys().map(str));
    if (key === undefined) return undefined;
    path.push(key);
    [holder, origin] = [holder.get(key), holder.originOf(key)];
  }
  return { path: path.join(':'), origin };
}

/** The key that a missing path is most likely a typo for. */
export function nearKey(data: PyDict, parts: readonly string[]): NearKey | undefined {
  return respelled(data, underscored(parts.join(':'))) ?? misspelled(data, parts);
}
