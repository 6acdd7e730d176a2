import { QctlError } from '../diagnostics/diagnostic.ts';
import { convert, formatValue } from './format-spec.ts';
import { repr } from './repr.ts';
import { itemOf } from './subscript.ts';
import { PyObject, type Value } from './value.ts';

const PIECE = /\{\{|\}\}|\{((?:[^{}[!:]|\[[^\]]*\])*)(?:!([sra]))?(?::((?:[^{}]|\{[^{}]*\})*))?\}|[{}]/g;

/** Python's `template.format(...)`. */
export function braceFormat(
  template: string,
  args: readonly Value[],
  named: (name: string) => Value | undefined,
): string {
  let automatic = 0;
  let numbered = false;

  function fail(why: string): never {
    throw new QctlError(`${why} in the format ${repr(template)}`);
  }

  function resolve(field: string): Value {
    const first = /^[^.[]*/.exec(field)![0];
    numbered ||= /^\d+$/.test(field);
    let value = /^\d*$/.test(first) ? args[first ? Number(first) : automatic++] : named(first);
    if (numbered && automatic > 0) fail('numbered and unnumbered fields are mixed');
    for (const [, attribute, key = ''] of field.slice(first.length).matchAll(/\.([^.[]*)|\[([^\]]*)\]/g)) {
      if (value === undefined) break;
      if (attribute === undefined) value = itemOf(value, /^\d+$/.test(key) ? Number(key) : key);
      else value = value instanceof PyObject ? value.attribute?.(attribute) : itemOf(value, attribute);
    }
    return value === undefined ? fail(`no value for the field {${field}}`) : value;
  }

  function fill(text: string): string {
    return text.replace(PIECE, (piece, field?: string, conversion?: string, spec?: string) => {
      if (field === undefined) return piece[1] ?? fail(`a single '${piece}' must be doubled`);
      const value = resolve(field);
      return formatValue(conversion ? convert(value, conversion) : value, fill(spec ?? ''));
    });
  }

  return fill(template);
}
