import { isUtf8 } from 'node:buffer';
import { QctlError, type SourceLocation } from './diagnostics/diagnostic.ts';

/** Text, with the way back from any offset in it to the place that the user wrote. */
export interface Source {
  readonly text: string;
  locate(offset: number): SourceLocation;
}

/** The index of the last of these ascending `starts` that is not past `offset`. It is often at or soon after `guess`. */
export function lastAtOrBefore(starts: readonly number[], offset: number, guess = 0): number {
  let low = starts[guess]! <= offset ? guess : 0;
  let high = low + 2 < starts.length && starts[low + 2]! > offset ? low + 1 : starts.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (starts[middle]! <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

function lineStarts(text: string): number[] {
  const starts = [0];
  for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) starts.push(end + 1);
  return starts;
}

/** The text of a file as it is. */
export function sourceOf(text: string, file: string): Source {
  let starts: number[] | undefined;
  let line = 0;
  return {
    text,
    locate(offset) {
      starts ??= lineStarts(text);
      line = lastAtOrBefore(starts, offset, line);
      const start = starts[line]!;
      const sourceLine = text.slice(start, (starts[line + 1] ?? text.length + 1) - 1);
      return { file, line: line + 1, column: offset - start + 1, sourceLine };
    },
  };
}

/** The same source, with one line feed for each of these line ends. */
export function withLineFeeds(source: Source, lineEnds = /\r\n?/g): Source {
  if (source.text.search(lineEnds) < 0) return source;
  const shortened = [-1];
  const text = source.text.replace(lineEnds, (end, offset: number) => {
    if (end.length > 1) shortened.push(offset - shortened.length + 2);
    return '\n';
  });
  return { text, locate: (offset) => source.locate(offset + lastAtOrBefore(shortened, offset)) };
}

export const withoutByteOrderMark = (text: string): string => text.replace(/^\ufeff/, '');

/** The text of a file, with line feeds for CRLF and CR and with no byte order mark, or an error if it is not UTF-8. */
export function decodeSource(bytes: Buffer, file: string): Source {
  const text = bytes.toString();
  const source = sourceOf(withoutByteOrderMark(text).replace(/\r\n?/g, '\n'), file);
  if (isUtf8(bytes)) return source;
  const hint = 'Save it as UTF-8.';
  const wide = bytes.length >= 2 && [0xfffe, 0xfeff].includes(bytes.readUInt16BE());
  if (wide) throw new QctlError('the file is UTF-16, not UTF-8', { location: { file }, hint });
  throw new QctlError('the file is not valid UTF-8', { location: source.locate(source.text.indexOf('\ufffd')), hint });
}
