import { truthy } from '../../base/python/compare.ts';
import { str } from '../../base/python/repr.ts';
import { arg, type Arg } from '../../engine/context/arg.ts';
import { change, unchanged, type Plan } from '../../engine/context/plan.ts';
import { describeChange, HIDDEN_DIFF } from './describe-change.ts';
import type { TextFile } from './text-file.ts';

export const backupSuffixArg: Arg<string> = arg
  .custom('a suffix, or False', 'Keep the old file beside the new one, with this suffix. False keeps none.', (value) =>
    truthy(value) ? str(value) : '',
  )
  .default('.bak');

export const showChangesArg = arg.flag('Report a diff.', true);

export const NO_EDIT = 'No changes needed to be made';
export const EDIT_COMMENTS = { would: 'Changes would be made', done: 'Changes were made' };

/** The `diff` of an edit. Salt reports a hidden one as True. */
export function editDiff(file: TextFile, text: string, show = true): string | true {
  return show ? describeChange(file.bytes, file.encode(text)) : true;
}

/** The plan, with the file that it leaves holding `text`. */
export function writing(plan: Plan, file: TextFile, text: () => string, show = true): Plan {
  const diff = (): string => (show ? describeChange(file.bytes, file.encode(text())) : HIDDEN_DIFF);
  return { ...plan, files: [{ path: file.path, action: file.found ? 'change' : 'create', diff }] };
}

export function planEdit(file: TextFile, text: string, options: { backup?: string; show_changes?: boolean }): Plan {
  if (text === file.text) return unchanged(NO_EDIT);
  const changes = { diff: editDiff(file, text, options.show_changes) };
  const plan = change(changes, () => file.save(text, options.backup), EDIT_COMMENTS);
  return writing(plan, file, () => text, options.show_changes);
}
