import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { compilePattern } from '../../../base/python/regex.ts';
import { str } from '../../../base/python/repr.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import { atName, defineState, type StateContext } from '../../../engine/context/define-state.ts';
import { failed } from '../../../engine/context/plan.ts';
import { linesOf, withLastNewline } from '../../../system/files/lines.ts';
import { absolutePath } from '../../../system/files/paths.ts';
import { backupSuffixArg, planEdit, showChangesArg } from '../../../system/files/plan-edit.ts';
import { readExistingTextFile } from '../../../system/files/text-file.ts';
import { accumulatorsOf } from './accumulators.ts';
import { sourceTextArgs, sourceTexts } from './source-texts.ts';

const blockArgs = {
  marker_start: arg.string('Text in the line that opens the block.').default('#-- start managed zone --'),
  marker_end: arg.string('Text in the line that closes the block.').default('#-- end managed zone --'),
  content: arg.string('What goes between the markers. Accumulated text and sources follow it.').default(''),
  ...sourceTextArgs,
  append_if_not_found: arg.flag('Add a missing block at the end.'),
  prepend_if_not_found: arg.flag('Add a missing block at the start.'),
  insert_before_match: arg.string('Add a missing block before the first line that this regular expression matches.'),
  insert_after_match: arg.string('Add a missing block after the first line that this regular expression matches.'),
  append_newline: arg.boolean('Whether to add a newline to the content. By default, only if it lacks one.'),
  backup: backupSuffixArg,
  show_changes: showChangesArg,
};

type BlockArgs = ArgValues<typeof blockArgs>;

/** The accumulators that name this state, or else all of the file's. */
function accumulatedLines(context: StateContext, name: string): string[] {
  const all = [...accumulatorsOf(context, name).values()];
  const own = all.filter(({ users }) => users.has(context.state.id));
  return (own.length > 0 ? own : all).flatMap(({ texts }) => texts.map(str));
}

/** The text with the body of every block replaced; nothing if it has no block. */
function refill(lines: readonly string[], body: string, { marker_start, marker_end }: BlockArgs): string | undefined {
  let [text, inside, found] = ['', false, false];
  for (const line of lines) {
    if (inside && line.includes(marker_end)) {
      text += body + withLastNewline(line.slice(line.indexOf(marker_end)));
      [inside, found] = [false, true];
    } else if (line.includes(marker_start)) [text, inside] = [text + line, true];
    else if (!inside) text += line;
  }
  if (inside) throw new QctlError('Unterminated marked block. End of file reached before marker_end.');
  return found ? text : undefined;
}

function placeForBlock(lines: readonly string[], args: BlockArgs): number {
  if (args.prepend_if_not_found) return 0;
  if (args.append_if_not_found) return lines.length;
  const neighbour = args.insert_before_match || args.insert_after_match;
  const index = neighbour ? lines.findIndex((line) => compilePattern(neighbour).search(line)) : -1;
  if (index >= 0) return args.insert_before_match ? index : index + 1;
  throw new QctlError('Cannot edit marked block. Markers were not found in file.', {
    hint: neighbour ? `No line matches ${neighbour} either.` : 'Set append_if_not_found: True to add the block.',
  });
}

export const blockreplace = defineState({
  summary: 'Keep the lines between two markers in a file.',
  args: blockArgs,
  strictArgs: true,
  place: atName,
  async plan(args, context) {
    const places = [
      args.append_if_not_found,
      args.prepend_if_not_found,
      args.insert_before_match,
      args.insert_after_match,
    ];
    if (places.filter(Boolean).length > 1) {
      return failed(
        'Only one of append_if_not_found, prepend_if_not_found, insert_before_match, and insert_after_match is permitted',
      );
    }
    const name = await absolutePath(context.host, args.name);
    const [file, texts] = await Promise.all([readExistingTextFile(context.host, name), sourceTexts(context, args)]);
    const written = [...(args.content ? [args.content] : []), ...accumulatedLines(context, name)];
    const content = (written.join('\n') + texts.join('')).replaceAll('\r\n', '\n');
    const body = (args.append_newline ?? !content.endsWith('\n')) ? `${content}\n` : content;

    const lines = linesOf(file.text);
    const refilled = refill(lines, body, args);
    if (refilled !== undefined) return planEdit(file, refilled, args);
    const place = placeForBlock(lines, args);
    const block = `${args.marker_start}\n${body}${withLastNewline(args.marker_end)}`;
    return planEdit(file, withLastNewline(lines.slice(0, place).join('')) + block + lines.slice(place).join(''), args);
  },
});
