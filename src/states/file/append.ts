import { arg } from '../../context/arg.ts';
import { defineState } from '../../context/define-state.ts';
import { bareLinesOf, joinLines, withLastNewline, withoutEnding } from '../../system/files/lines.ts';
import { unifiedDiff } from '../../system/files/unified-diff.ts';
import { addLinesArgs, hasWords, planAddLines } from './add-lines.ts';

const hasExactly = (text: string, chunk: string): boolean =>
  withLastNewline(text).includes(chunk.replaceAll('\r\n', '\n'));

/** Only the end of the file shows in the diff, so only that is compared. */
function diffStyle(before: string[], after: string[]): string {
  const skipped = Math.max(0, before.length - 4);
  const [old, now] = [before, after].map((lines) => lines.slice(skipped).map(withoutEnding));
  const renumber = (header: string): string =>
    header.replace(/(?<=[-+])\d+/g, (line) => String(Number(line) + skipped));
  return unifiedDiff(old!, now!)
    .map((line) => (line.startsWith('@@') ? renumber(line) : line))
    .join('\n');
}

export const append = defineState({
  summary: 'Add text at the end of a file, unless it is somewhere in it.',
  args: {
    ...addLinesArgs,
    ignore_whitespace: arg.flag('Count text that is only spaced differently as present.', true),
  },
  strictArgs: true,
  plan(args, context) {
    const has = args.ignore_whitespace ? hasWords : hasExactly;
    return planAddLines(context, args, {
      verb: 'Appended',
      missingLines: (text, chunks) => chunks.filter((chunk) => !has(text, chunk)).flatMap(bareLinesOf),
      add: (text, lines) => withLastNewline(text) + joinLines(lines),
      write: (file, lines) => file.append(joinLines(lines)),
      diffStyle,
    });
  },
});
