import { arg } from '../../../engine/context/arg.ts';
import { atName, defineState } from '../../../engine/context/define-state.ts';
import { describeChange } from '../../../system/files/describe-change.ts';
import { bareLinesOf, joinLines, withLastNewline, withoutEnding } from '../../../system/files/lines.ts';
import type { TextFile } from '../../../system/files/text-file.ts';
import { unifiedDiff } from '../../../system/files/unified-diff.ts';
import { addLinesArgs, hasWords, planAddLines } from './add-lines.ts';

const hasExactly = (text: string, chunk: string): boolean =>
  withLastNewline(text).includes(chunk.replaceAll('\r\n', '\n'));

function newlinesIn(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

/** Only the last lines show in the diff, so only they are compared. A key, though, is known only by its first line. */
function describe(file: TextFile, lines: readonly string[]): string {
  const { bytes } = file;
  let start = bytes.includes('-----BEGIN ') ? 0 : bytes.length;
  for (let count = 0; count < 4 && start > 0; count++) start = bytes.subarray(0, start - 1).lastIndexOf('\n') + 1;
  const end = bytes.subarray(start);
  const skipped = newlinesIn(file.text) - newlinesIn(end.toString());
  const renumber = (header: string): string => header.replace(/(?<=[-+])\d+/g, (line) => `${Number(line) + skipped}`);
  return describeChange(end, Buffer.concat([end, file.appendix(joinLines(lines))]), (before, after) =>
    unifiedDiff(before.map(withoutEnding), after.map(withoutEnding))
      .map((line) => (line.startsWith('@@') ? renumber(line) : line))
      .join('\n'),
  );
}

export const append = defineState({
  summary: 'Add text at the end of a file, unless it is somewhere in it.',
  args: {
    ...addLinesArgs,
    ignore_whitespace: arg.flag('Count text that is only spaced differently as present.', true),
  },
  strictArgs: true,
  place: atName,
  plan(args, context) {
    const has = args.ignore_whitespace ? hasWords : hasExactly;
    return planAddLines(context, args, {
      verb: 'Appended',
      missingLines: (text, chunks) => chunks.filter((chunk) => !has(text, chunk)).flatMap(bareLinesOf),
      write: (file, lines) => file.append(joinLines(lines)),
      textWith: (text, lines) => (text && withLastNewline(text)) + joinLines(lines),
      describe,
    });
  },
});
