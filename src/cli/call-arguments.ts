import { QctlError } from '../base/diagnostics/diagnostic.ts';
import { nearName } from '../base/diagnostics/near-name.ts';
import { PyDict } from '../base/python/dict.ts';
import type { Value } from '../base/python/value.ts';
import { sourceOf } from '../base/source.ts';
import { builtInFunctions } from '../dom0/modules/catalogues.ts';
import { unknownArguments } from '../engine/context/bind-args.ts';
import type { Call } from '../engine/context/call.ts';
import { takeDryRun } from '../engine/context/dry-run.ts';
import { loadYaml } from '../language/yaml/load.ts';

const KEYWORD = /^([A-Za-z_\xc0-\uffff][\w.\xc0-\uffff-]*)=(?!=)(.*)$/s;
// Blank text, document markers, a lone indicator, and digits with underscores would all be lost or changed by YAML.
const KEPT_AS_TEXT = /^\s*(---|\.\.\.|[|>!]|[\d_]*_[\d_]*)?\s*$/;

/** Reads a word as Salt's command line does: as YAML, where that loses nothing of what was typed. */
function readArgument(word: string): Value {
  if (word === 'None') return null;
  if (KEPT_AS_TEXT.test(word) || (/[\t\r\n]/.test(word) && !word.startsWith('{'))) return word;
  let value: Value;
  try {
    value = loadYaml(sourceOf(word, 'the command line'));
  } catch (error) {
    if (error instanceof QctlError) return word;
    throw error;
  }
  if (value instanceof PyDict) return word.startsWith('{') ? value : word;
  if (Array.isArray(value)) return word.startsWith('[') ? value : word;
  return word.includes('#') && (value === null || typeof value === 'string') ? word : value;
}

/** Parts `KEY=VALUE` words from the others, which stay as they were typed. */
export function splitKeywords(words: readonly string[]): { positional: string[]; keywords: PyDict } {
  const positional: string[] = [];
  const keywords = new PyDict();
  for (const word of words) {
    const [, key, value = ''] = KEYWORD.exec(word) ?? [];
    // Text of several lines is a script, even if it starts with an assignment.
    if (key === undefined || (value.includes('\n') && !value.startsWith('{'))) positional.push(word);
    else keywords.set(key, readArgument(value));
  }
  return { positional, keywords };
}

/** A dry run that a built-in function cannot honour is refused here, before any qube is started for it. */
export function parseCall(fn: string, words: readonly string[]): Call {
  const { positional, keywords } = splitKeywords(words);
  const definition = builtInFunctions.get(fn);
  if (definition && definition.effect !== 'reads') {
    // A function that passes over an unknown argument would take `tset=True` for a real run.
    const others = unknownArguments(definition.args, takeDryRun(fn, definition, keywords).keywords);
    const typo = others.find((name) => keywords.get(name) === true && /^t/i.test(name) && nearName(name, ['test']));
    if (typo) throw new QctlError(`${fn} has no argument '${typo}'`, { hint: "Did you mean 'test'?" });
  }
  return { fn, args: positional.map(readArgument), keywords };
}
