import { PyDict } from './dict.ts';
import type { Value } from './value.ts';

function step(from: Value, key: string): Value | undefined {
  const index = /^-?\d+$/.test(key) ? Number(key) : undefined;
  if (from instanceof PyDict) {
    if (from.has(key)) return from.get(key);
    if (index !== undefined) return from.get(index);
    return /^(true|false)$/i.test(key) ? from.get(key.toLowerCase() === 'true') : undefined;
  }
  if (!Array.isArray(from)) return undefined;
  const holder = from.find((item) => item instanceof PyDict && item.has(index ?? key));
  if (holder instanceof PyDict) return holder.get(index ?? key);
  return index === undefined ? undefined : from.at(index);
}

/** Follows a path such as `mail:servers:0` through dicts and lists, as `pillar.get` does. */
export function traverse(from: Value, path: string, delimiter = ':'): Value | undefined {
  let found: Value | undefined = from;
  for (const key of path.split(delimiter)) {
    found = step(found, key);
    if (found === undefined) break;
  }
  return found;
}
