import type { Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { formatLocation } from '../../base/diagnostics/format.ts';
import { didYouMean, nearName } from '../../base/diagnostics/near-name.ts';
import { PyDict } from '../../base/python/dict.ts';
import { tryLength } from '../../base/python/iterate.ts';
import { attributeNames } from '../../base/python/methods/index.ts';
import type { Origin } from '../../base/python/origin.ts';
import { repr, str, typeName } from '../../base/python/repr.ts';
import { PyObject, type Value } from '../../base/python/value.ts';
import type { Expression } from './syntax/nodes.ts';

const KEYS_SEARCHED = 5000;
const KEYS_LISTED = 8;

/** An expression as the user wrote it, if it is only a name with keys after it. */
export function nameOf(node: Expression): string | undefined {
  if (node.typename === 'Symbol') return node.value;
  if (node.typename === 'Attribute') return nameOf(node.parts.target)?.concat(`.${node.parts.name}`);
  if (node.typename !== 'LookupVal') return undefined;
  const key = node.val.typename === 'Literal' ? repr(node.val.value) : nameOf(node.val);
  return key && nameOf(node.target)?.concat(`[${key}]`);
}

/** The paths of the keys below a dict's own, such as `smtp:port`, shallowest first. */
function nestedKeys(root: PyDict): Map<string, Origin | undefined> {
  const paths = new Map<string, Origin | undefined>();
  const queue: [string, PyDict][] = [['', root]];
  for (const [prefix, dict] of queue) {
    if (paths.size > KEYS_SEARCHED || queue.length > KEYS_SEARCHED) break;
    for (const [key, value] of dict) {
      if (prefix) paths.set(prefix + str(key), dict.originOf(key));
      if (value instanceof PyDict) queue.push([`${prefix}${str(key)}:`, value]);
    }
  }
  return paths;
}

function hintForKey(dict: PyDict, key: string, subject: string): string {
  const has = (found: Value, origin?: Origin): string =>
    `${subject} has ${repr(found)}${origin ? `, set in ${formatLocation({ file: origin.file, line: origin.line })}` : ''}.`;
  const [keys, nested] = [dict.keys(), nestedKeys(dict)];
  if (nested.has(key)) return `${has(key, nested.get(key))} Brackets and dots take one key at a time.`;
  const near = keys.some((own) => str(own) === key) ? key : nearName(key, [...keys.map(str), ...nested.keys()]);
  const own = keys.find((candidate) => str(candidate) === near);
  if (own !== undefined) return has(own, dict.originOf(own));
  const path = near ?? [...nested.keys()].find((candidate) => candidate.endsWith(`:${key}`));
  if (path !== undefined) return has(path, nested.get(path));
  const listed = keys.length > 0 && keys.length <= KEYS_LISTED ? `${subject} has ${keys.map(repr).join(', ')}. ` : '';
  return (
    didYouMean(key, attributeNames(dict)) ?? `${listed}For a key that may be absent, use .get(${repr(key)}, default).`
  );
}

/** Says that `holder`, which the template calls `name`, lacks a key or an attribute, and what it has instead. */
export function explainMissing(holder: Value, key: Value, name?: string): Diagnostic {
  if (holder instanceof PyDict) {
    const subject = name === undefined ? 'The dict' : name === 'pillar' ? 'The pillar' : name;
    return { message: `${name ?? 'the dict'} has no key ${repr(key)}`, hint: hintForKey(holder, str(key), subject) };
  }
  const kind = holder === null ? 'None' : `the ${typeName(holder)}`;
  const subject =
    name === undefined
      ? kind
      : holder instanceof PyObject
        ? name
        : `${name} is ${kind.replace(/^the (?=[aeiou])/, 'an ').replace(/^the/, 'a')}, which`;
  if (typeof key === 'string') {
    return { message: `${subject} has no attribute ${repr(key)}`, hint: didYouMean(key, attributeNames(holder)) };
  }
  const length = tryLength(holder);
  const hint = length === undefined ? undefined : `Its length is ${length}, and the first item is 0.`;
  return { message: `${subject} has no item ${repr(key)}`, hint };
}
