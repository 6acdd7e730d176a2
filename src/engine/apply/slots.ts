import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { PyDict } from '../../base/python/dict.ts';
import { typeName } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import { traverse } from '../../language/traverse.ts';
import { callFunction, type Call } from '../context/call.ts';
import type { Context } from '../context/context.ts';

const MARK = '__slot__:';
/** As in Salt, a slot is an argument, or lies in a list or a mapping that is one, or in a mapping in such a list. */
const DEEPEST = 2;

const TOKEN = /"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|\\?(\S)/gs;

export function hasSlot(value: Value, depth = DEEPEST): boolean {
  if (typeof value === 'string') return value.startsWith(MARK);
  const items = value instanceof PyDict ? value.values() : value;
  return depth > 0 && Array.isArray(items) && items.some((item) => hasSlot(item, depth - 1));
}

/** Reads `fn(a, key=b)` and gives what follows it too. Every argument is a string. */
function parseCall(text: string): { call: Call; rest: string } | undefined {
  const [opening, fn] = /^\s*([\w.]+)\s*\(/.exec(text) ?? [];
  if (!opening || !fn) return undefined;
  const call = { fn, args: [] as Value[], keywords: new PyDict() };
  const inside = text.slice(opening.length);
  let key: string | undefined, word: string | undefined;
  let depth = 0;
  for (const { 0: token, 1: double, 2: single, 3: character, index } of inside.matchAll(TOKEN)) {
    if (depth === 0 && (token === ',' || token === ')')) {
      if (key !== undefined) call.keywords.set(key, word ?? '');
      else if (word !== undefined) call.args.push(word);
      if (token === ')') return { call, rest: inside.slice(index + 1) };
      key = word = undefined;
    } else if (depth === 0 && token === '=' && key === undefined) {
      [key, word] = [word, undefined];
    } else {
      depth += /^[[{(]$/.test(token) ? 1 : /^[\]})]$/.test(token) ? -1 : 0;
      word = (word ?? '') + (character ?? double?.replace(/\\(["\\])/g, '$1') ?? single?.replace(/\\(['\\])/g, '$1'));
    }
  }
  return undefined;
}

async function evaluate(context: Context, slot: string): Promise<Value> {
  const parsed = slot.startsWith(`${MARK}salt:`) ? parseCall(slot.slice(`${MARK}salt:`.length)) : undefined;
  const ending = parsed && /^\s*(?:\.([^~]*))?(?:~(.*))?$/s.exec(parsed.rest);
  if (!ending) {
    throw new QctlError(`cannot read the slot ${slot}`, {
      hint: 'A slot looks like __slot__:salt:MODULE.FUNCTION(ARGUMENTS), then perhaps .KEY, then perhaps ~ TEXT.',
    });
  }
  const [, path, suffix] = ending;
  const returned = await callFunction(context, parsed.call);
  const value = path === undefined ? returned : (traverse(returned, path.trim(), '.') ?? null);
  if (suffix === undefined) return value;
  if (typeof value === 'string') return value + suffix.trim();
  throw new QctlError(`the slot ${slot} adds text to a ${typeName(value)}, not to a string`);
}

async function fill(context: Context, value: Value, depth: number): Promise<Value> {
  if (!hasSlot(value, depth)) return value;
  if (typeof value === 'string') return evaluate(context, value);
  if (value instanceof PyDict) return fillSlots(context, value, depth - 1);
  const filled = [];
  for (const item of value as Value[]) filled.push(await fill(context, item, depth - 1));
  return filled;
}

/** A copy of the arguments in which each slot is replaced by what its function returns now. */
export async function fillSlots(context: Context, given: PyDict, depth = DEEPEST): Promise<PyDict> {
  if (!hasSlot(given, depth + 1)) return given;
  let filled = given;
  for (const [key, value] of given) {
    if (!hasSlot(value, depth) || key === 'onlyif' || key === 'unless' || key === '__id__') continue;
    if (filled === given) filled = given.copy();
    try {
      filled.set(key, await fill(context, value, depth));
    } catch (error) {
      if (error instanceof QctlError) error.location ??= given.originOf(key);
      throw error;
    }
  }
  return filled;
}
