import { isUtf8 } from 'node:buffer';
import { QctlError, type SourceLocation } from '../diagnostics/diagnostic.ts';

/** Text, with the way back from any offset in it to the place that the user wrote. */
export interface Source {
  readonly text: string;
  locate(offset: number): SourceLocation;
}

/** The index of the last of these ascending `starts` that is not past `offset`. */
export function lastAtOrBefore(starts: readonly number[], offset: number): number {
  let [low, high] = [0, starts.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (starts[middle]! <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** The text of a file as it is. */
export function sourceOf(text: string, file: string): Source {
  let starts: number[] | undefined;
  return {
    text,
    locate(offset) {
      starts ??= [0, ...Array.from(text.matchAll(/\n/g), (match) => match.index + 1)];
      const low = lastAtOrBefore(starts, offset);
      const start = starts[low]!;
      const sourceLine = text.slice(start, (starts[low + 1] ?? text.length + 1) - 1);
      return { file, line: low + 1, column: offset - start + 1, sourceLine };
    },
  };
}

/** The text of a file, with line feeds for CRLF and CR and with no byte order mark, or an error if it is not UTF-8. */
export function decodeSource(bytes: Buffer, file: string): Source {
  const text = bytes.toString();
  const source = sourceOf(text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n'), file);
  if (isUtf8(bytes)) return source;
  const hint = 'Save it as UTF-8.';
  const wide = bytes.length >= 2 && [0xfffe, 0xfeff].includes(bytes.readUInt16BE());
  if (wide) throw new QctlError('the file is UTF-16, not UTF-8', { location: { file }, hint });
  throw new QctlError('the file is not valid UTF-8', { location: source.locate(source.text.indexOf('\ufffd')), hint });
}
