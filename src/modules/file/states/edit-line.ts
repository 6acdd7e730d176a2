import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { compilePattern, RE } from '../../../base/python/regex.ts';
import { linesOf, withLastNewline } from '../../../system/files/lines.ts';

export interface LineEdit {
  readonly mode: 'ensure' | 'replace' | 'delete' | 'insert';
  readonly content?: string;
  readonly match?: string;
  readonly location?: 'start' | 'end';
  readonly before?: string;
  readonly after?: string;
  readonly indent: boolean;
  /** The trimmed lines that other states add to this file. They may stand between the line and its place. */
  readonly siblings: ReadonlySet<string>;
}

/** Where the lines are that hold `wanted`, as text or as a regular expression. */
function findLines(lines: readonly string[], wanted: string | undefined): number[] {
  if (!wanted) return [];
  const pattern = compilePattern(wanted, RE.DOTALL);
  return lines.flatMap((line, index) => (line.includes(wanted) || pattern.search(line) ? [index] : []));
}

function findNeighbour(lines: readonly string[], edit: LineEdit, side: 'before' | 'after'): number | undefined {
  const [first, second] = findLines(lines, edit[side]);
  if (second !== undefined)
    throw new QctlError(`Found more than expected occurrences in "${side}" expression`, {
      hint: `'${edit[side]}' must match one line only.`,
    });
  return first;
}

/** The content as whole lines, indented like `model`. */
function contentLike(model: string | undefined, { content = '', indent }: LineEdit): string {
  const text = indent && model !== undefined ? /^[ \t]*/.exec(model)![0] + content.trimStart() : content;
  return text.endsWith('\n') ? text : `${text.trimEnd()}\n`;
}

function insert(lines: readonly string[], edit: LineEdit): readonly string[] {
  const content = linesOf(contentLike(undefined, edit));
  const standsAt = (start: number): boolean =>
    content.every((line, offset) => lines[start + offset]?.trim() === line.trim());
  const isSibling = (index: number): boolean => index in lines && edit.siblings.has(lines[index]!.trim());
  const putAbove = (index: number, model?: string): readonly string[] => {
    let end = index;
    while (!standsAt(end - content.length) && isSibling(end - 1)) end--;
    return standsAt(end - content.length) ? lines : lines.toSpliced(index, 0, contentLike(model, edit));
  };
  const putAt = (index: number, model?: string): readonly string[] => {
    let start = index;
    while (!standsAt(start) && isSibling(start)) start++;
    return standsAt(start) ? lines : lines.toSpliced(index, 0, contentLike(model, edit));
  };

  const ensure = edit.mode === 'ensure';
  if (!ensure && edit.location) return edit.location === 'start' ? putAt(0) : putAbove(lines.length, '');
  const [before, after] = [findNeighbour(lines, edit, 'before'), findNeighbour(lines, edit, 'after')];
  if (ensure && before !== undefined && after !== undefined) {
    if (lines.some((_, index) => index > after && index < before && standsAt(index))) return lines;
    const others = [...lines.keys()].slice(after + 1, before).filter((index) => !isSibling(index));
    if (before > after && others.length <= 1)
      return lines.toSpliced(others[0] ?? after + 1, others.length, contentLike(lines[after], edit));
    throw new QctlError('Found more than one line between boundaries "before" and "after".');
  }
  if (before !== undefined) return putAbove(before, lines[ensure ? before - 1 : before] ?? '');
  if (after !== undefined) return putAt(after + 1, lines[after]);
  if (edit.before || edit.after) throw new QctlError('Neither before or after was found in file');
  throw new QctlError(`To ${edit.mode} a line, give ${ensure ? '' : 'location, '}before or after`);
}

function editLines(lines: readonly string[], edit: LineEdit): readonly string[] {
  if (edit.mode === 'insert' || edit.mode === 'ensure') return insert(lines, edit);
  const [first] = findLines(lines, edit.match || (edit.before || edit.after ? undefined : edit.content));
  if (first === undefined) return lines;
  return edit.mode === 'delete'
    ? lines.filter((line) => line !== lines[first])
    : lines.with(first, contentLike(lines[first], edit));
}

/** A text that lacked its last newline still lacks it, unless its last line was deleted. */
export function editLine(text: string, edit: LineEdit): string {
  const whole = withLastNewline(text);
  const lines = linesOf(whole);
  const edited = editLines(lines, edit);
  const lostLastLine = edit.mode === 'delete' && edited.at(-1) !== lines.at(-1);
  return whole === text || lostLastLine ? edited.join('') : edited.join('').slice(0, -1);
}
