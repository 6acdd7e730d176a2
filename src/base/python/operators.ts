import { QctlError } from '../diagnostics/diagnostic.ts';
import { equals, numeric, order } from './compare.ts';
import { PyDict } from './dict.ts';
import { contains, sequenceItems } from './iterate.ts';
import { bounded, checkIntBits, checkItemCount, repeatText } from './limits.ts';
import { bitLength } from './numbers.ts';
import { percentFormat } from './percent-format.ts';
import { typeName } from './repr.ts';
import { real } from './signature.ts';
import { PyFloat, PyObject, PyTuple, requireDefined, toInt, type Value } from './value.ts';

export type Operator = '+' | '-' | '*' | '/' | '//' | '%' | '**';

export const COMPARISONS = {
  '==': (a, b) => equals(a, b),
  '!=': (a, b) => !equals(a, b),
  '<': (a, b) => order(a, b, '<') < 0,
  '<=': (a, b) => order(a, b, '<=') <= 0,
  '>': (a, b) => order(a, b, '>') > 0,
  '>=': (a, b) => order(a, b, '>=') >= 0,
  in: (a, b) => contains(b, a),
  'not in': (a, b) => !contains(b, a),
} as const satisfies Record<string, (a: Value, b: Value) => boolean>;

export type Comparison = keyof typeof COMPARISONS;

/** The remainder takes the sign of the divisor. */
function modulo(x: number, y: number): number {
  const rest = x % y;
  return rest === 0 ? 0 * Math.sign(y) : rest < 0 === y < 0 ? rest : rest + y;
}

/** V8's `**` can be off in the last digit, which shows in `10 ** -5`. */
function exactPower(x: number, y: number): number {
  const [whole, places] = [BigInt(x) ** BigInt(Math.abs(y)), 400n];
  return Number(y < 0 ? `${10n ** places / whole}e-${places}` : whole);
}

function power(x: number, y: number): number {
  if (x < 0 && Number.isFinite(x) && Number.isFinite(y) && !Number.isInteger(y)) {
    throw new QctlError('a negative number cannot be raised to a fractional power');
  }
  const result =
    x === 1 ? 1 : x && Number.isInteger(x) && Number.isInteger(y) && Math.abs(y) < 400 ? exactPower(x, y) : x ** y;
  if (Number.isFinite(x + y) && !Number.isFinite(result)) throw new QctlError('the power is out of range');
  return result;
}

const roundHalfDown = (number: number): number => -Math.round(-number);

const ON_FLOATS: Readonly<Record<Operator, (x: number, y: number) => number>> = {
  '+': (x, y) => x + y,
  '-': (x, y) => x - y,
  '*': (x, y) => x * y,
  '/': (x, y) => x / y,
  '//': (x, y) => roundHalfDown((x - modulo(x, y)) / y) || 0 * (x / y),
  '%': modulo,
  '**': power,
};

function onIntegers(operator: Exclude<Operator, '/'>, x: bigint, y: bigint): bigint {
  if (operator === '+') return x + y;
  if (operator === '-') return x - y;
  if (operator === '*' || operator === '**') {
    checkIntBits(operator === '*' ? bitLength(x) + bitLength(y) : (bitLength(x) - 1) * Number(y));
    return operator === '*' ? x * y : x ** y;
  }
  const rest = ((x % y) + y) % y;
  return operator === '%' ? rest : (x - rest) / y;
}

function arithmetic(operator: Operator, x: number | bigint, y: number | bigint, float: boolean): Value {
  if (y === 0 && ['/', '//', '%'].includes(operator)) throw new QctlError('division by zero');
  if (float || operator === '/' || (operator === '**' && y < 0)) {
    return new PyFloat(ON_FLOATS[operator](Number(x), Number(y)));
  }
  if (typeof x === 'number' && typeof y === 'number' && operator !== '**' && operator !== '//') {
    const small = ON_FLOATS[operator](x, y);
    if (Number.isSafeInteger(small)) return small || 0;
  }
  return toInt(onIntegers(operator, BigInt(x), BigInt(y)));
}

function concatenate(a: Value, b: Value): Value | undefined {
  if (typeof a === 'string' && typeof b === 'string') return bounded(a + b);
  if (Array.isArray(a) && Array.isArray(b)) return bounded(a.concat(b));
  if (a instanceof PyTuple && b instanceof PyTuple) return new PyTuple(bounded(a.items.concat(b.items)));
  if (!(a instanceof Uint8Array && b instanceof Uint8Array)) return undefined;
  checkItemCount(a.length + b.length);
  return Buffer.concat([a, b]);
}

function repeat(sequence: Value, count: Value): Value | undefined {
  if (typeof count !== 'number' && typeof count !== 'boolean') return undefined;
  if (typeof sequence === 'string') return repeatText(sequence, Number(count));
  const items = sequenceItems(sequence);
  if (!items) return undefined;
  const length = items.length * Number(count);
  checkItemCount(length);
  const repeated = Array.from({ length }, (_, i) => items[i % items.length]!);
  return Array.isArray(sequence) ? repeated : new PyTuple(repeated);
}

function onOthers(operator: Operator, a: Value, b: Value): Value | undefined {
  if (operator === '%' && typeof a === 'string') return bounded(percentFormat(a, b));
  return (
    (a instanceof PyObject ? a.operate?.(operator, b, false) : undefined) ??
    (b instanceof PyObject ? b.operate?.(operator, a, true) : undefined) ??
    (operator === '+' ? concatenate(a, b) : operator === '*' ? (repeat(a, b) ?? repeat(b, a)) : undefined)
  );
}

function hintForSum(a: Value, b: Value): string | undefined {
  if (a instanceof PyDict && b instanceof PyDict) return "Merge dicts with salt['slsutil.merge'] or .update().";
  return typeof a === 'string' || typeof b === 'string' ? "Join text with '~', or convert it with '| int'." : undefined;
}

/** Python's binary operators. */
export function operate(operator: Operator, a: Value, b: Value): Value {
  const x = numeric(a);
  const y = numeric(b);
  if (x !== undefined && y !== undefined)
    return arithmetic(operator, x, y, a instanceof PyFloat || b instanceof PyFloat);
  const result = onOthers(operator, a, b);
  if (result !== undefined) return result;
  throw new QctlError(`unsupported operand type(s) for ${operator}: '${typeName(a)}' and '${typeName(b)}'`, {
    hint: operator === '+' ? hintForSum(a, b) : undefined,
  });
}

/** Python's unary `+` and `-`. */
export function signed(sign: '+' | '-', value: Value): Value {
  if (numeric(value) !== undefined) return operate('*', value, sign === '-' ? -1 : 1);
  requireDefined(value);
  throw new QctlError(`bad operand type for unary ${sign}: '${typeName(value)}'`);
}

/** Python's `abs`. */
export function absolute(value: Value): Value {
  return signed(real(value) < 0 || Object.is(real(value), -0) ? '-' : '+', value);
}

/** Python's `sum`. */
export function sumOf(items: readonly Value[], start: Value = 0): Value {
  return items.reduce((sum, item) => operate('+', sum, item), start);
}
