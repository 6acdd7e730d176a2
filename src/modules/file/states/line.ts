import type { PyDict } from '../../../base/python/dict.ts';
import { str } from '../../../base/python/repr.ts';
import { strftime } from '../../../base/python/strftime.ts';
import { arg } from '../../../engine/context/arg.ts';
import { caselessChoice } from '../../../engine/context/caseless-choice.ts';
import { atName, defineState, type CurrentState } from '../../../engine/context/define-state.ts';
import { change, failed, isEmpty, unchanged } from '../../../engine/context/plan.ts';
import { linesOf } from '../../../system/files/lines.ts';
import { absolutePath, requireParent } from '../../../system/files/paths.ts';
import {
  attributesOf,
  modeArg,
  ownerArgs,
  permissionChanges,
  resolveOwner,
} from '../../../system/files/permissions.ts';
import { EDIT_COMMENTS, editDiff, NO_EDIT, showChangesArg, writing } from '../../../system/files/plan-edit.ts';
import { readTextFile } from '../../../system/files/text-file.ts';
import { editLine } from './edit-line.ts';

const inMode =
  (...modes: string[]) =>
  (given: PyDict): boolean =>
    modes.includes(str(given.get('mode') ?? '').toLowerCase());

/** The lines that the run's `file.line` states add to the same file as this one. */
function siblingLines({ low, lowstate }: CurrentState): Set<string> {
  const adding = lowstate.filter(
    (other) => other.get('state') === 'file' && other.get('fun') === 'line' && other.get('name') === low.get('name'),
  );
  const texts = adding.filter(inMode('ensure', 'insert')).map((other) => str(other.get('content') ?? ''));
  return new Set(texts.flatMap(linesOf).map((text) => text.trim()));
}

export const line = defineState({
  summary: 'Insert, replace or delete one line of a file.',
  args: {
    mode: caselessChoice(
      ['ensure', 'replace', 'delete', 'insert'],
      '`replace` and `delete` act on the first line that matches. `insert` and `ensure` add the line where it is missing; between two neighbours, `ensure` replaces the one line that is there.',
    ).required(),
    content: arg.string('The line. Only `delete` can do without it.'),
    match: arg
      .string('Text or a regular expression that finds the line. The default is the content.')
      .usedIf(inMode('replace', 'delete')),
    location: arg
      .choice(['start', 'end'], 'Where `insert` puts the line, in place of `before` and `after`.')
      .usedIf(inMode('insert')),
    before: arg.string('Text or a regular expression that finds the one line that comes next.'),
    after: arg.string('Text or a regular expression that finds the one line that comes first.'),
    indent: arg.flag('Indent the line like its neighbour.', true),
    create: arg.flag('Make the file if it is missing.'),
    ...ownerArgs,
    file_mode: modeArg("The file's permissions."),
    backup: arg.flag('Keep the old file beside the new one, with the date and time as its suffix.'),
    show_changes: showChangesArg,
    quiet: arg.flag('Has no effect: a missing file fails the state, as in Salt.'),
  },
  strictArgs: true,
  place: atName,
  async plan(args, context) {
    const { host } = context;
    if (args.content === undefined && args.mode !== 'delete')
      return failed('Content can only be empty if mode is delete');
    const name = await absolutePath(host, args.name);
    const [file, owner] = await Promise.all([readTextFile(host, name), resolveOwner(context, args)]);
    if (!file.found && !args.create) return failed(`${name}: file not found`);
    const permissions = { ...owner, mode: args.file_mode };
    const text = editLine(file.text, { ...args, siblings: siblingLines(context.state) });
    const edited = text !== file.text;
    const changes = {
      ...(edited && { diff: editDiff(file, text, args.show_changes) }),
      ...(file.found ? permissionChanges(file.found, permissions) : !edited && { new: name }),
    };
    if (isEmpty(changes)) return unchanged(NO_EDIT);
    const apply = async (): Promise<void> => {
      if (!file.found) await requireParent(host, file.path, false);
      await file.save(
        text,
        args.backup && edited ? strftime(new Date(), '.%Y-%m-%d-%H-%M-%S') : undefined,
        attributesOf(permissions),
      );
    };
    return writing(change(changes, apply, EDIT_COMMENTS), file, () => text, args.show_changes);
  },
});
