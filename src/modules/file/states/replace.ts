import { atName, defineState } from '../../../engine/context/define-state.ts';
import { unchanged } from '../../../engine/context/plan.ts';
import { absolutePath } from '../../../system/files/paths.ts';
import { NO_EDIT, planEdit } from '../../../system/files/plan-edit.ts';
import { readForPattern, replaceArgs, replaceText } from '../replace.ts';

export const replace = defineState({
  summary: 'Replace what a regular expression matches in a file.',
  details: 'In a file whose lines all end in CRLF, the pattern sees plain newlines unless it names `\\r` itself.',
  args: replaceArgs,
  strictArgs: true,
  place: atName,
  async plan(args, { host }) {
    const file = await readForPattern(host, await absolutePath(host, args.name), args);
    return file ? planEdit(file, replaceText(file.text, args), args) : unchanged(NO_EDIT);
  },
});
