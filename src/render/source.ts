import type { SourceLocation } from '../diagnostics/diagnostic.ts';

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
