import { compilePattern, RE, type PyPattern } from '../../../base/python/regex.ts';
import { arg } from '../../../engine/context/arg.ts';
import { change, type Outcome, type Plan } from '../../../engine/context/plan.ts';
import { backupSuffixArg, editDiff, writing } from '../../../system/files/plan-edit.ts';
import type { TextFile } from '../../../system/files/text-file.ts';

export const commentingArgs = {
  regex: arg.string('A regular expression that matches the start of the lines, without the comment mark.').required(),
  char: arg.string('The comment mark.').default('#'),
  backup: backupSuffixArg,
};

/** `regex` without its `^`, behind another pattern. Inline flags stay in front. */
export function behind(prefix: string, regex: string): PyPattern {
  const [, flags = '', body] = /^(\(\?[a-zL]+\))?\^*(.*)$/s.exec(regex) ?? [];
  return compilePattern(`${flags}${prefix}(?:${body})`, RE.MULTILINE);
}

export function planCommenting(name: string, file: TextFile, text: string, backup: string, done: string): Plan {
  const apply = async (): Promise<Outcome> => {
    await file.save(text, backup);
    return { changes: { diff: editDiff(file, text) } };
  };
  const plan = change({ [name]: 'updated' }, apply, { would: `File ${name} is set to be updated`, done });
  return writing(plan, file, () => text);
}
