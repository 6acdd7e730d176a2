/** Past this many comparisons, what is left of two texts is shown as replaced whole. The diff is longer, and still true. */
export const MAX_DIFF_STEPS = 20_000_000;

/** `size` lines that are equal, from line `a` of the old text and line `b` of the new. */
export interface MatchingBlock {
  readonly a: number;
  readonly b: number;
  readonly size: number;
}

type Region = readonly [aFrom: number, aTo: number, bFrom: number, bTo: number];

/** Where each line occurs. In a long text, lines that make up more than a hundredth of it never start a match. */
function indexLines(lines: readonly string[]): Map<string, number[]> {
  const places = new Map<string, number[]>();
  for (const [index, line] of lines.entries()) {
    if (!places.get(line)?.push(index)) places.set(line, [index]);
  }
  if (lines.length < 200) return places;
  const common = Math.floor(lines.length / 100) + 1;
  return new Map([...places].filter(([, indexes]) => indexes.length <= common));
}

/** The runs of lines that two texts share, chosen as Python's difflib chooses them: the longest first, then each side. */
export function matchingBlocks(before: readonly string[], after: readonly string[]): MatchingBlock[] {
  const places = indexLines(after);
  let steps = 0;

  function longest([aFrom, aTo, bFrom, bTo]: Region): MatchingBlock {
    let [a, b, size] = [aFrom, bFrom, 0];
    let runs = new Map<number, number>();
    for (let i = aFrom; i < aTo && steps < MAX_DIFF_STEPS; i++) {
      const candidates = places.get(before[i]!) ?? [];
      const next = new Map<number, number>();
      steps += candidates.length + 4;
      for (const j of candidates) {
        if (j < bFrom || j >= bTo) continue;
        const run = (runs.get(j - 1) ?? 0) + 1;
        next.set(j, run);
        if (run > size) [a, b, size] = [i - run + 1, j - run + 1, run];
      }
      runs = next;
    }
    while (a > aFrom && b > bFrom && before[a - 1] === after[b - 1]) [a, b, size] = [a - 1, b - 1, size + 1];
    while (a + size < aTo && b + size < bTo && before[a + size] === after[b + size]) size++;
    return { a, b, size };
  }

  const blocks: MatchingBlock[] = [];
  const regions: Region[] = [[0, before.length, 0, after.length]];
  for (let region; (region = regions.pop());) {
    const [aFrom, aTo, bFrom, bTo] = region;
    const { a, b, size } = longest(region);
    if (size === 0) continue;
    blocks.push({ a, b, size });
    regions.push([aFrom, a, bFrom, b], [a + size, aTo, b + size, bTo]);
  }
  return blocks.sort((one, other) => one.a - other.a);
}
