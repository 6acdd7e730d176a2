import { QctlError } from '../diagnostics/diagnostic.ts';
import { numeric } from './compare.ts';
import { PyDict } from './dict.ts';
import { characterOf, convert, formatInteger, formatReal, formatText, type Spec } from './format-spec.ts';
import { truncate } from './numbers.ts';
import { repr } from './repr.ts';
import { calling, integer, real, wrongType } from './signature.ts';
import { PyObject, PyTuple, type Value } from './value.ts';

const FIELD = /%(?:\(([^)]*)\))?([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?[hlL]?([^]?)/g;

function formatField(value: Value, spec: Spec): string {
  const asText = { ...spec, fill: ' ', align: spec.align === '<' ? '<' : '>' };
  if (/[sra]/.test(spec.type)) return formatText(convert(value, spec.type), asText);
  if (/[efgEFG]/.test(spec.type)) return formatReal(real(value), spec);
  if (spec.type === 'c') {
    const character = typeof value === 'string' && [...value].length === 1 ? value : characterOf(integer(value));
    return formatText(character, { ...asText, precision: undefined });
  }
  const number = numeric(value);
  if (number === undefined) throw wrongType(value, 'a number');
  if (/[oxX]/.test(spec.type)) integer(value);
  return formatInteger(truncate(number), spec);
}

/** Python's `template % values`. */
export function percentFormat(template: string, values: Value): string {
  const queue = values instanceof PyTuple ? [...values.items] : [values];

  function fail(why: string): never {
    throw new QctlError(`${why} in the format ${repr(template)}`);
  }

  function next(key?: string): Value {
    if (key === undefined) return queue.length > 0 ? queue.shift()! : fail('not enough arguments for the fields');
    if (!(values instanceof PyDict)) return fail('a dict is needed for the named fields');
    queue.length = 0;
    return values.has(key) ? values.get(key)! : fail(`no value for '${key}'`);
  }

  const size = (text: string): number => (text === '*' ? calling("'*'", () => integer(next())) : Number(text));
  const text = template.replace(
    FIELD,
    (field, key: string | undefined, flags: string, wide: string, places: string | undefined, type: string) => {
      if (field === '%%') return '%';
      if (!/[sradiuoxXefgEFGc]/.test(type)) fail(`unsupported field '${field}'`);
      const width = size(wide);
      const align = flags.includes('-') || width < 0 ? '<' : flags.includes('0') ? '=' : '>';
      const spec: Spec = {
        fill: align === '=' ? '0' : ' ',
        align,
        sign: ['+', ' '].find((sign) => flags.includes(sign)),
        alternate: flags.includes('#'),
        width: Math.abs(width),
        precision: places === undefined ? undefined : Math.max(0, size(places)),
        type,
      };
      return calling(`'${field}'`, () => formatField(next(key), spec));
    },
  );
  const subscriptable =
    values instanceof PyDict || Array.isArray(values) || (values instanceof PyObject && values.item !== undefined);
  return queue.length === 0 || subscriptable ? text : fail('not all arguments converted by the fields');
}
