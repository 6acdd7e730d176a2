import { PyDict } from '../../base/python/dict.ts';
import { schema, UntrustedError, type Schema } from '../../base/untrusted.ts';
import { LOG_LEVELS } from '../../engine/context/events.ts';
import { MIB } from '../../engine/host/limits.ts';
import type { PythonTurn } from '../../engine/host/python.ts';
import { wireValue } from '../wire-value.ts';

/** The loader keeps well within these, so that a module which returns too much fails only its own call. */
export const MAX_TURN_BYTES = 48 * MIB;
export const TURN_LIMITS = { depth: 220, values: 3_000_000 };
const MAX_LOGS = 1000;
const MAX_LOG_LENGTH = MIB;
const MAX_ITEMS = 65_536;

const { boolean, integer, list, object, oneOf, optional, string, tagged } = schema;
const kind = oneOf('function', 'state');
const name = string(4096);

const keywords: Schema<PyDict> = (wire, where) => {
  const value = wireValue(wire, where);
  if (value instanceof PyDict && value.keys().every((key) => typeof key === 'string')) return value;
  throw new UntrustedError(`${where} is not a dict of names`);
};

const failure = object({
  message: string(MAX_LOG_LENGTH),
  places: list(object({ file: name, line: optional(integer()) }), 8),
});

/** All that a tree's Python may send. */
export const TURN: Schema<PythonTurn> = object({
  logs: list(object({ level: oneOf(...LOG_LEVELS), message: string(MAX_LOG_LENGTH) }), MAX_LOGS),
  secretsRead: list(wireValue, MAX_ITEMS),
  message: tagged({
    returned: object({
      value: wireValue,
      changed: optional(list(object({ index: integer(), value: wireValue }), MAX_ITEMS)),
      exitCode: optional(integer(0, 255)),
      failures: optional(list(failure, MAX_ITEMS)),
    }),
    raised: object({ failure }),
    absent: object({ isBroken: boolean, failure: optional(failure) }),

    call: object({ kind, name, args: list(wireValue, MAX_ITEMS), keywords, test: boolean }),
    find: object({ kind, name }),
    names: object({ kind }),
    read: object({ what: oneOf('pillar', 'grains', 'opts'), keys: list(wireValue, 1) }),
    'load-yaml': object({ text: string(MAX_TURN_BYTES) }),
    'dump-yaml': object({
      value: wireValue,
      flow: oneOf(true, false, null),
      allowUnicode: boolean,
      sortKeys: boolean,
      indent: optional(integer(0, 9)),
      width: optional(integer(-1)),
    }),
  }),
});
