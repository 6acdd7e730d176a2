import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { Value } from '../python/value.ts';
import type { Source } from '../source.ts';

/** Reads Salt's YAML. Every key and list item of the result carries its origin. */
export function loadYaml(_source: Source, _warn?: (diagnostic: Diagnostic) => void): Value {
  throw new Error('not built yet');
}
