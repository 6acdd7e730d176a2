import { QctlError } from './diagnostics/diagnostic.ts';

declare const sealed: unique symbol;

/** A value from a qube or a worker. Nothing can be read from it until `check` has passed it. */
export interface Untrusted<T = unknown> {
  readonly [sealed]: T;
}

/** Data that is not what it should be. The message never quotes the data. */
export class UntrustedError extends QctlError {}

/** Gives back a value of the expected shape, or throws. `where` names the value in the message. */
export type Schema<T> = (value: unknown, where: string) => T;
export type Checked<S> = S extends Schema<infer T> ? T : never;

function untrusted<T>(value: T): Untrusted<T> {
  return value as Untrusted<T>;
}

/** The only way to open an untrusted value. */
export function check<T>(value: Untrusted, expected: Schema<T>, what: string): T {
  return expected(value, what);
}

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [34, 92, 44, 91, 93, 123, 125];

export interface JsonLimits {
  readonly depth: number;
  /** A parsed value takes far more memory than its text, so the length of the text alone is no bound. */
  readonly values: number;
}

/** Parses JSON, once a scan has shown that it keeps to the limits. */
export function parseUntrustedJson(bytes: Uint8Array, limits: JsonLimits, what: string): Untrusted {
  let [depth, values, quoted] = [0, 0, false];
  for (let i = 0; i < bytes.length; i++) {
    const byte = bytes[i];
    if (byte === QUOTE) quoted = !quoted;
    else if (quoted) i += byte === BACKSLASH ? 1 : 0;
    else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--;
    else if (byte === OPEN_LIST || byte === OPEN_OBJECT || byte === COMMA) {
      if (byte !== COMMA && ++depth > limits.depth) refuse(what, `is nested more than ${limits.depth} deep`);
      if (++values > limits.values) refuse(what, `holds more than ${limits.values} values`);
    }
  }
  try {
    return untrusted(JSON.parse(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString()));
  } catch {
    return refuse(what, 'is not JSON');
  }
}

function refuse(where: string, problem: string): never {
  throw new UntrustedError(`${where} ${problem}`);
}

function where<T>(expected: string, passes: (value: unknown) => boolean): Schema<T> {
  return (value, place) => (passes(value) ? (value as T) : refuse(place, `is not ${expected}`));
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const fieldsOf = (value: unknown, place: string): Record<string, unknown> =>
  isObject(value) ? value : refuse(place, 'is not an object');

type Shape = Readonly<Record<string, Schema<unknown>>>;

export const schema = {
  boolean: ((value, place) =>
    typeof value === 'boolean' ? value : refuse(place, 'is not true or false')) as Schema<boolean>,
  number: ((value, place) => (Number.isFinite(value) ? value : refuse(place, 'is not a number'))) as Schema<number>,
  /** Leaves a part closed, to be checked once its shape is known. */
  later: ((value) => untrusted(value)) as Schema<Untrusted>,

  integer: (least = 0, most = Number.MAX_SAFE_INTEGER): Schema<number> =>
    where(
      `a whole number from ${least} to ${most}`,
      (value) => typeof value === 'number' && Number.isInteger(value) && value >= least && value <= most,
    ),

  string: (longest: number, pattern?: RegExp): Schema<string> =>
    where(
      `a string of at most ${longest} characters${pattern ? ' in the expected form' : ''}`,
      (value) => typeof value === 'string' && value.length <= longest && (pattern?.test(value) ?? true),
    ),

  oneOf: <const T extends string | number | boolean | null>(...choices: readonly T[]): Schema<T> =>
    where(`one of ${choices.map(String).join(', ')}`, (value) => choices.includes(value as T)),

  /** Both null and a missing field give `undefined`. */
  optional:
    <T>(present: Schema<T>): Schema<T | undefined> =>
    (value, place) =>
      value === undefined || value === null ? undefined : present(value, place),

  list:
    <T>(item: Schema<T>, longest: number): Schema<T[]> =>
    (value, place) =>
      Array.isArray(value) && value.length <= longest
        ? value.map((member, index) => item(member, `${place}[${index}]`))
        : refuse(place, `is not a list of at most ${longest} items`),

  /** An object with keys of the sender's choice. */
  record:
    <T>(item: Schema<T>, longest: number): Schema<Record<string, T>> =>
    (value, place) => {
      const entries = Object.entries(fieldsOf(value, place));
      if (entries.length > longest) refuse(place, `has more than ${longest} keys`);
      return Object.fromEntries(entries.map(([key, member]) => [key, item(member, `a value in ${place}`)]));
    },

  /** A new object with the declared fields alone. */
  object: <S extends Shape>(shape: S): Schema<{ [Key in keyof S]: Checked<S[Key]> }> => {
    const keys = Object.keys(shape);
    return (value, place) => {
      const fields = fieldsOf(value, place);
      const passed: Record<string, unknown> = {};
      keys.forEach((key) => {
        const member = shape[key]!(Object.hasOwn(fields, key) ? fields[key] : undefined, `${place}.${key}`);
        if (member !== undefined) passed[key] = member;
      });
      return passed as { [Key in keyof S]: Checked<S[Key]> };
    };
  },

  /** One of several objects, told apart by the field `type`, which the result keeps. */
  tagged: <S extends Shape>(kinds: S): Schema<{ [Kind in keyof S]: { type: Kind } & Checked<S[Kind]> }[keyof S]> => {
    const kind = schema.oneOf(...Object.keys(kinds));
    return (value, place) => {
      const type = kind(fieldsOf(value, place).type, `${place}.type`);
      return { ...(kinds[type]!(value, place) as object), type } as never;
    };
  },
};
