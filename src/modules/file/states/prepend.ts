import { arg } from '../../../engine/context/arg.ts';
import { atName, defineState } from '../../../engine/context/define-state.ts';
import { describeChange } from '../../../system/files/describe-change.ts';
import { bareLinesOf, joinLines, withLastNewline } from '../../../system/files/lines.ts';
import { addLinesArgs, hasWords, planAddLines } from './add-lines.ts';

export const prepend = defineState({
  summary: 'Add text at the start of a file, unless it is somewhere in it.',
  args: { ...addLinesArgs, header: arg.flag('Count the text as present only at the very start.') },
  strictArgs: true,
  place: atName,
  plan: (args, context) =>
    planAddLines(context, args, {
      verb: 'Prepended',
      missingLines(text, chunks) {
        if (!args.header) return chunks.filter((chunk) => !hasWords(text, chunk)).flatMap(bareLinesOf);
        const header = chunks.flatMap(bareLinesOf);
        return withLastNewline(text).startsWith(joinLines(header)) ? [] : header;
      },
      describe: (file, lines) => describeChange(file.bytes, file.encode(joinLines(lines) + file.text)),
      textWith: (text, lines) => joinLines(lines) + text,
      write: (file, lines) => file.save(joinLines(lines) + file.text),
    }),
});
