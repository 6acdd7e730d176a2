import { printable, printableData, printableLine } from '../../base/diagnostics/printable.ts';
import { mapText } from '../../base/python/map-text.ts';
import type { Value } from '../../base/python/value.ts';
import { check, parseUntrustedJson, schema, UntrustedError, type Checked, type Schema } from '../../base/untrusted.ts';
import { LOG_LEVELS, type TargetEvent } from '../../engine/context/events.ts';
import { MAX_FILE_MARKS, MAX_MARKED_PATH } from '../../minion/file-marks.ts';
import {
  MAX_MESSAGE_BYTES,
  MAX_MESSAGE_DEPTH,
  MAX_MESSAGE_VALUES,
  MAX_NOTES,
  MAX_PATH_LENGTH,
  MAX_SHOWN_BYTES,
} from '../limits.ts';
import { wireValue } from '../wire-value.ts';
import { shownSize } from './shown-size.ts';

const { boolean, integer, list, number, object, oneOf, optional, string, tagged } = schema;

// Every text that a worker can show to the user is one of these three.
const raw = string(MAX_MESSAGE_BYTES);
const text: Schema<string> = (untrusted, where) => printable(raw(untrusted, where));
const line: Schema<string> = (untrusted, where) => printableLine(raw(untrusted, where));
const value: Schema<Value> = (untrusted, where) => {
  const decoded = wireValue(untrusted, where);
  if (shownSize(decoded) <= MAX_SHOWN_BYTES) return mapText(decoded, printableData);
  throw new UntrustedError(`${where} would take more than ${MAX_SHOWN_BYTES} bytes to show`);
};

const position = optional(integer(0, MAX_MESSAGE_BYTES));
const location = object({ file: line, line: position, column: position, sourceLine: optional(text) });
const diagnostic = object({
  message: text,
  location: optional(location),
  hint: optional(text),
  trail: optional(list(object({ what: line, location }), MAX_MESSAGE_DEPTH)),
  headline: optional(line),
});
const result = oneOf(true, false, null);

const event: Schema<TargetEvent> = tagged({
  warning: object({ diagnostic }),
  log: object({ level: oneOf(...LOG_LEVELS), message: text }),
  planned: object({ total: integer() }),
  'state-started': object({ id: line, fn: line }),
  'state-ended': object({
    state: object({ id: line, fn: line, result, changed: boolean, comment: text, durationMs: number }),
  }),
  output: object({ line }),
});

const name = string(MAX_PATH_LENGTH, /^[^\0]*$/);
const file = { saltenv: name, path: name };

const fileRequest = tagged({
  environments: object({}),
  describe: object({ saltenv: name }),
  find: object(file),
  list: object(file),
  hash: object({ ...file, algorithm: oneOf('md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512') }),
  /** The next piece of the file. The worker numbers its streams. */
  read: object({ ...file, stream: integer() }),
  close: object({ stream: integer() }),
});

const mark = string(32, /^[\da-f:]+$/);
const markedPath: Schema<string> = (untrusted, where) => printableLine(string(MAX_MARKED_PATH)(untrusted, where));
const fileMark = object({ path: markedPath, found: mark, left: mark });

/** All that a worker may say. */
const workerMessage = tagged({
  event: object({ event }),
  file: object({ request: fileRequest, forTops: optional(boolean) }),
  /** The body is for the target. */
  stdin: object({}),
  'end-stdin': object({}),
  result: object({
    value,
    exitCode: integer(0, 255),
    error: optional(line),
    notes: list(line, MAX_NOTES),
    files: optional(list(fileMark, MAX_FILE_MARKS)),
  }),
});

export type FileRequest = Checked<typeof fileRequest>;
export type WorkerMessage = Checked<typeof workerMessage>;

/** The one place where dom0 opens what a worker says. All text in what it returns is safe to print. */
export function parseWorkerMessage(untrustedBytes: Uint8Array): WorkerMessage {
  const limits = { depth: MAX_MESSAGE_DEPTH, values: MAX_MESSAGE_VALUES };
  return check(parseUntrustedJson(untrustedBytes, limits, 'a message'), workerMessage, 'message');
}
