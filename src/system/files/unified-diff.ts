import { matchingBlocks } from './matching-blocks.ts';

const CONTEXT_LINES = 3;

/** Old lines from `a` up to `aEnd` give way to new lines from `b` up to `bEnd`. */
interface DiffEdit {
  readonly a: number;
  readonly aEnd: number;
  readonly b: number;
  readonly bEnd: number;
}

function hunksOf(before: readonly string[], after: readonly string[]): DiffEdit[][] {
  const hunks: DiffEdit[][] = [];
  let [a, b] = [0, 0];
  for (const block of [...matchingBlocks(before, after), { a: before.length, b: after.length, size: 0 }]) {
    if (a < block.a || b < block.b) {
      const previous = hunks.at(-1)?.at(-1);
      if (!previous || a - previous.aEnd > 2 * CONTEXT_LINES) hunks.push([]);
      hunks.at(-1)?.push({ a, aEnd: block.a, b, bEnd: block.b });
    }
    [a, b] = [block.a + block.size, block.b + block.size];
  }
  return hunks;
}

function range(from: number, to: number): string {
  return to - from === 1 ? `${to}` : `${to === from ? from : from + 1},${to - from}`;
}

/** The lines that Python's `difflib.unified_diff` yields. Each line of the texts is shown with the ending that it has. */
export function unifiedDiff(before: readonly string[], after: readonly string[]): string[] {
  const marked = (mark: string, lines: readonly string[]): string[] => lines.map((line) => mark + line);
  const body = hunksOf(before, after).flatMap((edits) => {
    const [first, last] = [edits[0]!, edits.at(-1)!];
    const lead = Math.min(CONTEXT_LINES, first.a);
    const tail = Math.min(CONTEXT_LINES, before.length - last.aEnd);
    return [
      `@@ -${range(first.a - lead, last.aEnd + tail)} +${range(first.b - lead, last.bEnd + tail)} @@\n`,
      ...edits.flatMap((edit, index) => [
        ...marked(' ', before.slice(edits[index - 1]?.aEnd ?? edit.a - lead, edit.a)),
        ...marked('-', before.slice(edit.a, edit.aEnd)),
        ...marked('+', after.slice(edit.b, edit.bEnd)),
      ]),
      ...marked(' ', before.slice(last.aEnd, last.aEnd + tail)),
    ];
  });
  return body.length > 0 ? ['--- \n', '+++ \n', ...body] : [];
}
