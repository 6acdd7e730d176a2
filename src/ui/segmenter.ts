interface Segment {
  readonly segment: string;
  readonly index: number;
}

/**
 * Ink measures text with `Intl.Segmenter`, which ends the process with a segmentation fault where Node has no ICU
 * break data. It gets this one instead: a character with its marks is near enough to a grapheme, and needs no data.
 */
export class Segmenter {
  segment(text: string): Segment[] & { containing(index: number): Segment | undefined } {
    const segments = Array.from(text.matchAll(/.\p{M}*/gsu), ({ 0: segment, index }) => ({ segment, index }));
    const byIndex = segments.flatMap((one) => Array<Segment>(one.segment.length).fill(one));
    return Object.assign(segments, { containing: (index: number) => byIndex[index] });
  }
}
