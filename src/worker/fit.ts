import { QctlError } from '../base/diagnostics/diagnostic.ts';
import { PyDict } from '../base/python/dict.ts';
import { mapText } from '../base/python/map-text.ts';
import type { TargetEvent } from '../engine/context/events.ts';
import { KEY_SEPARATOR } from '../engine/context/state-report.ts';
import { encodeFrame } from '../protocol/frames.ts';
import type { JobResult } from '../protocol/from-worker/session.ts';
import { shownSize } from '../protocol/from-worker/shown-size.ts';
import { MAX_MESSAGE_BYTES, MAX_SHOWN_BYTES } from '../protocol/limits.ts';
import { encodeValue } from '../protocol/wire-value.ts';

/** The comment of a state in an event. The result has all of it. */
export const MAX_EVENT_TEXT = 2048;
/** The lengths to which the texts of a result are cut, in turn, until it fits in a message. */
const TEXT_LENGTHS = [Infinity, 1024 * 1024, 64 * 1024, 4096];

function shorten(text: string, longest: number): string {
  if (text.length <= longest) return text;
  const kept = text.slice(0, text.lastIndexOf('\n', longest) + 1);
  return `${kept}[${text.length - kept.length} more characters]`;
}

export function shortenEvent(event: TargetEvent): TargetEvent {
  if (event.type !== 'state-ended') return event;
  return { ...event, state: { ...event.state, comment: shorten(event.state.comment, MAX_EVENT_TEXT) } };
}

/** The frame that holds a result. A report of states is shortened to fit. Any other result is data: whole, or refused. */
export function encodeResult({ value, exitCode, error, notes = [], files }: JobResult): Buffer {
  const isReport =
    value instanceof PyDict && [...value].every(([key]) => typeof key === 'string' && key.includes(KEY_SEPARATOR));
  for (const longest of isReport ? TEXT_LENGTHS : [Infinity]) {
    const shortened = mapText(value, (text) => shorten(text, longest));
    if (shownSize(shortened) > MAX_SHOWN_BYTES) continue;
    const wire = encodeValue(shortened);
    const cut = longest === Infinity ? [] : [`texts over ${longest} characters were cut short in the result`];
    const frame = encodeFrame({ type: 'result', value: wire, exitCode, error, notes: [...notes, ...cut], files });
    if (frame.length <= MAX_MESSAGE_BYTES) return frame;
  }
  throw new QctlError(
    `the call ran, but its result is larger than ${MAX_MESSAGE_BYTES} bytes, or ${MAX_SHOWN_BYTES} as text`,
  );
}
