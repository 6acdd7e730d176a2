import { PyDict } from '../base/python/dict.ts';
import type { Value } from '../base/python/value.ts';
import { implicitTag, implicitValue } from './yaml/schema.ts';

/** The key that YAML makes of a word such as `4.2` or `on`, where that is no string. */
function typedKey(word: string): Value | undefined {
  if (word === 'None') return null;
  if (/^(true|false)$/i.test(word)) return word.toLowerCase() === 'true';
  return /^[^_]{1,64}$/.test(word) && ['null', 'bool', 'int', 'float'].includes(implicitTag(word))
    ? implicitValue(word)
    : undefined;
}

function step(from: Value, key: string): Value | undefined {
  const index = /^-?\d+$/.test(key) ? Number(key) : undefined;
  if (from instanceof PyDict) {
    if (from.has(key)) return from.get(key);
    const typed = index ?? typedKey(key);
    return typed === undefined ? undefined : from.get(typed);
  }
  if (!Array.isArray(from)) return undefined;
  const holder = from.find((item) => item instanceof PyDict && item.has(index ?? key));
  if (holder instanceof PyDict) return holder.get(index ?? key);
  return index === undefined ? undefined : from.at(index);
}

/** Follows a path such as `mail:servers:0`, or a list of keys, through dicts and lists, as `pillar.get` does. */
export function traverse(from: Value, path: string | readonly string[], delimiter = ':'): Value | undefined {
  let found: Value | undefined = from;
  for (const key of typeof path === 'string' ? path.split(delimiter) : path) {
    found = step(found, key);
    if (found === undefined) break;
  }
  return found;
}
