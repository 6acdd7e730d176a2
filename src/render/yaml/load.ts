import type { Value } from '../python/value.ts';
import type { Source } from '../source.ts';
import { yamlInput } from './input.ts';
import { Parser } from './parser.ts';

/** Reads Salt's YAML. Every key and list item of the result carries its origin, and each dict is `ordered` if asked. */
export function loadYaml(source: Source, ordered = false): Value {
  return new Parser(yamlInput(source), ordered).document();
}
