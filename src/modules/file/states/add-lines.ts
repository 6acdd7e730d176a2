import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { change, unchanged, type Outcome, type Plan } from '../../../engine/context/plan.ts';
import { absolutePath, requireParent } from '../../../system/files/paths.ts';
import { writing } from '../../../system/files/plan-edit.ts';
import { readTextFile, type TextFile } from '../../../system/files/text-file.ts';
import { sourceTextArgs, sourceTexts } from './source-texts.ts';

export const addLinesArgs = {
  text: arg.strings('The text to add, or a list of texts. Each is looked for as a whole.'),
  makedirs: arg.flag('Make missing parent folders. A missing file is always made.'),
  ...sourceTextArgs,
};

/** Whether some whole lines of `text` say what `chunk` says, however the words are spaced. */
export function hasWords(text: string, chunk: string): boolean {
  const words = chunk.split(/\s+/).filter(Boolean);
  const [gap, lineEnd] = [/\s*/y, /[^\S\n]*(\n|$)/y];
  function saysFrom(start: number): boolean {
    let end = start;
    for (const word of words) {
      gap.lastIndex = end;
      gap.test(text);
      if (!text.startsWith(word, gap.lastIndex)) return false;
      end = gap.lastIndex + word.length;
    }
    lineEnd.lastIndex = end;
    return lineEnd.test(text);
  }
  if (words.length === 0) return true;
  // A file is searched once for each state that adds to it, so the search is left to `indexOf` where it can be.
  if (!words.every((word) => text.includes(word))) return false;
  for (let at = text.indexOf(words[0]!); at >= 0; at = text.indexOf(words[0]!, at)) {
    const indent = text.slice(text.lastIndexOf('\n', at) + 1, at);
    if (indent.trim() === '' && saysFrom(at)) return true;
    if ((at = text.indexOf('\n', at)) < 0) break;
  }
  return false;
}

export interface Adding {
  readonly textWith: (text: string, lines: readonly string[]) => string;
  /** Such as "Appended". */
  readonly verb: string;
  missingLines(text: string, chunks: readonly string[]): string[];
  describe(file: TextFile, lines: readonly string[]): string;
  write(file: TextFile, lines: readonly string[]): Promise<void>;
}

export async function planAddLines(
  context: Context,
  args: ArgValues<typeof addLinesArgs> & { name: string },
  adding: Adding,
): Promise<Plan> {
  const { host } = context;
  const name = await absolutePath(host, args.name);
  const [file, fromSources] = await Promise.all([readTextFile(host, name), sourceTexts(context, args)]);
  const chunks = fromSources.length > 0 ? fromSources : args.text;
  if (!chunks) throw new QctlError('No text found to add', { hint: 'Give text, source or sources.' });
  const lines = adding.missingLines(file.text, chunks);
  if (file.found && lines.length === 0) return unchanged(`File ${name} is in correct state`);

  const changes = lines.length > 0 ? { diff: adding.describe(file, lines) } : { new: name };
  const apply = async (): Promise<Outcome> => {
    if (!file.found) await requireParent(host, file.path, args.makedirs);
    await adding.write(file, lines);
    return { changes };
  };
  const plan = change(file.found ? changes : { new: name }, apply, {
    would: `File ${name} is set to be ${file.found ? 'updated' : 'created'}`,
    done: `${adding.verb} ${lines.length} lines`,
  });
  return writing(plan, file, () => adding.textWith(file.text, lines));
}
