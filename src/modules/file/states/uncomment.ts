import { escapePattern } from '../../../base/python/regex.ts';
import { strip } from '../../../base/python/strings.ts';
import { atName, defineState } from '../../../engine/context/define-state.ts';
import { failed, unchanged } from '../../../engine/context/plan.ts';
import { linesOf } from '../../../system/files/lines.ts';
import { absolutePath } from '../../../system/files/paths.ts';
import { readExistingTextFile } from '../../../system/files/text-file.ts';
import { behind, commentingArgs, planCommenting } from './commenting.ts';

export const uncomment = defineState({
  summary: 'Take the comment mark off the lines of a file that match.',
  args: commentingArgs,
  strictArgs: true,
  place: atName,
  async plan({ regex, char, backup, ...args }, { host }) {
    const name = await absolutePath(host, args.name);
    const file = await readExistingTextFile(host, name);
    const commented = behind(`${escapePattern(char)}\\s*`, regex);
    const text = linesOf(file.text)
      .map((line) => (commented.match(line) ? strip(line, char, 'left') : line))
      .join('');
    if (text !== file.text) return planCommenting(name, file, text, backup, 'Uncommented lines successfully');
    return behind('^[ \t]*', regex).search(text)
      ? unchanged('Pattern already uncommented')
      : failed(`${regex}: Pattern not found`);
  },
});
