import { compilePattern, escapePattern } from '../../../base/python/regex.ts';
import { arg } from '../../../engine/context/arg.ts';
import { atName, defineState } from '../../../engine/context/define-state.ts';
import { failed, unchanged } from '../../../engine/context/plan.ts';
import { linesOf } from '../../../system/files/lines.ts';
import { absolutePath } from '../../../system/files/paths.ts';
import { readExistingTextFile } from '../../../system/files/text-file.ts';
import { behind, commentingArgs, planCommenting } from './commenting.ts';

export const comment = defineState({
  summary: 'Comment out the lines of a file that match.',
  args: { ...commentingArgs, ignore_missing: arg.flag('Succeed even if no line matches, commented or not.') },
  strictArgs: true,
  place: atName,
  async plan({ regex, char, backup, ...args }, { host }) {
    const name = await absolutePath(host, args.name);
    const file = await readExistingTextFile(host, name);
    const pattern = compilePattern(regex);
    const isActive = (line: string): boolean => !line.trimStart().startsWith(char) && Boolean(pattern.match(line));
    const text = linesOf(file.text)
      .map((line) => (isActive(line) ? char + line : line))
      .join('');
    if (text !== file.text) return planCommenting(name, file, text, backup, 'Commented lines successfully');
    if (behind(escapePattern(char), regex.replace(/(?<!\\)\$$/, '')).search(text))
      return unchanged('Pattern already commented');
    return args.ignore_missing
      ? unchanged('Pattern not found and ignore_missing set to True')
      : failed(`${regex}: Pattern not found`);
  },
});
