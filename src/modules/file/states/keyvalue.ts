import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { str, typeName } from '../../../base/python/repr.ts';
import { strip } from '../../../base/python/strings.ts';
import type { Value } from '../../../base/python/value.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import { atName, defineState } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged } from '../../../engine/context/plan.ts';
import { linesOf, withLastNewline } from '../../../system/files/lines.ts';
import { absolutePath } from '../../../system/files/paths.ts';
import { showChangesArg, writing } from '../../../system/files/plan-edit.ts';
import { readTextFile } from '../../../system/files/text-file.ts';
import { ignoreIfMissingArg } from '../replace.ts';

const keyvalueArgs = {
  key: arg.string('The key to set.'),
  value: arg.value('Its value.'),
  key_values: arg.dict('Several keys with their values, in place of `key` and `value`.'),
  separator: arg.string('What stands between a key and its value. A line keeps its own spaces around it.').default('='),
  count: arg
    .integer('How many lines with a key to keep; further ones are removed, unless indented. -1 keeps all.')
    .default(1),
  uncomment: arg.string('Characters to take off the start of a line, such as `# `.'),
  key_ignore_case: arg.flag('Match keys in any case.'),
  value_ignore_case: arg.flag('Accept a value in any case.'),
  append_if_not_found: arg.flag('Add missing keys at the end.'),
  prepend_if_not_found: arg.flag('Add missing keys at the start.'),
  ignore_if_missing: ignoreIfMissingArg,
  create_if_missing: arg.flag('Make the file, with the keys, if it is missing.'),
  show_changes: showChangesArg,
  search_only: arg.unsupported('Use test=True, or file.search in unless.'),
};

type KeyvalueArgs = ArgValues<typeof keyvalueArgs>;

interface Setting {
  readonly key: string;
  readonly value: Value;
  /** How many more lines may have this key. Negative for any number. */
  room: number;
  seen: boolean;
  /** The least indentation of a line with this key. */
  depth: number;
}

interface Edited {
  readonly text: string;
  /** Salt's own form: each old line after `-`, each new one after `+`. */
  readonly diff: string;
  readonly count: number;
}

function settingsOf({ key, value = null, key_values, count }: KeyvalueArgs): Setting[] {
  const single = key !== undefined && value !== null;
  if (single && key_values) throw new QctlError('file.keyvalue can not combine key_values with key and value');
  const pairs = single ? [[key, value] as const] : [...(key_values ?? [])];
  if (pairs.length === 0) throw new QctlError('file.keyvalue key and value not supplied and key_values is empty');
  return pairs.map(([name, wanted]) => ({ key: str(name), value: wanted, room: count, seen: false, depth: Infinity }));
}

const folded = (text: string, ignoreCase: boolean): string => (ignoreCase ? text.toLowerCase() : text);

/** A line that sets a key, or would if it were no comment. */
interface SettingLine {
  readonly setting: Setting;
  readonly indent: string;
  readonly commented: boolean;
  /** The key and the separator, as the line writes them. */
  readonly head: string;
  readonly value: string;
}

/** The separator at the start of `rest`, with whatever spaces the line has around it. */
function separatorIn(rest: string, separator: string): string | undefined {
  const mark = separator.trim();
  const [spaced = ''] = /^[ \t]*/.exec(rest)!;
  if (!mark) return spaced || undefined;
  if (!rest.startsWith(mark, spaced.length)) return undefined;
  const [, after = '', value] = /^([ \t]*)(\S?)/.exec(rest.slice(spaced.length + mark.length))!;
  // With ': ', the key of `a:b: c` is `a:b`.
  if (!spaced && !after && rest.indexOf(separator) > 0 && !rest.startsWith(separator)) return undefined;
  return spaced + mark + (value ? after : separator.slice(separator.trimEnd().length));
}

function assignmentIn(line: string, settings: readonly Setting[], args: KeyvalueArgs): SettingLine | undefined {
  const [indent] = /^[ \t]*/.exec(line)!;
  const active = line.slice(indent.length);
  const bare = args.uncomment ? strip(active, args.uncomment, 'left') : active;
  for (const setting of settings) {
    const [key, rest] = [bare.slice(0, setting.key.length), bare.slice(setting.key.length)];
    if (folded(key, args.key_ignore_case) !== folded(setting.key, args.key_ignore_case)) continue;
    const separator = separatorIn(rest, args.separator);
    if (separator === undefined) continue;
    const value = rest.trim().slice(separator.trim().length).trim();
    return { setting, indent, commented: bare !== active, head: key + separator, value };
  }
  return undefined;
}

function updateLines(original: string, settings: readonly Setting[], args: KeyvalueArgs): Edited {
  const lines = linesOf(original).map((line) => ({ line, found: assignmentIn(line, settings, args) }));
  // A line that is indented further than another with its key belongs to a block, such as sshd's Match.
  for (const { found } of lines)
    if (found && (!found.commented || !found.indent))
      found.setting.depth = Math.min(found.setting.depth, found.indent.length);
  let [text, diff, count] = ['', '', 0];
  for (const { line, found } of lines) {
    if (!found || found.indent.length > found.setting.depth) {
      text += line;
      continue;
    }
    const { setting, indent, commented, head } = found;
    const { value, room } = setting;
    const same = folded(found.value, args.value_ignore_case) === folded(str(value).trim(), args.value_ignore_case);
    const stays = commented ? room <= 0 : room === 0 ? indent !== '' : same;
    if (room > 0) setting.room--;
    setting.seen ||= !commented || !stays;
    const fresh = room === 0 ? '' : `${indent}${head}${str(value)}\n`;
    text += stays ? line : fresh;
    if (stays) continue;
    const shown = typeof value === 'string' ? fresh : `${fresh.trimEnd()} (from ${typeName(value)} type)\n`;
    [diff, count] = [`${diff}- ${line}${fresh && `+ ${shown}`}`, count + 1];
  }
  return { text, diff, count };
}

function addMissing(edited: Edited, settings: readonly Setting[], args: KeyvalueArgs): Edited {
  const lines = settings
    .filter(({ seen }) => !seen && args.count !== 0)
    .map(({ key, value }) => `${key}${args.separator}${str(value)}\n`);
  if (lines.length === 0 || !(args.append_if_not_found || args.prepend_if_not_found)) return edited;
  if (!args.append_if_not_found) lines.reverse();
  const [added, shown, count] = [
    lines.join(''),
    lines.map((line) => `+ ${line}`).join(''),
    edited.count + lines.length,
  ];
  if (!args.append_if_not_found) return { text: added + edited.text, diff: `  <SOF>\n${shown}${edited.diff}`, count };
  return { text: withLastNewline(edited.text) + added, diff: `${edited.diff}- <EOF>\n${shown}+ <EOF>\n`, count };
}

export const keyvalue = defineState({
  summary: 'Set keys in a file of key and value lines.',
  args: keyvalueArgs,
  strictArgs: true,
  place: atName,
  async plan(args, { host }) {
    const settings = settingsOf(args);
    const name = await absolutePath(host, args.name);
    const file = await readTextFile(host, name);
    if (!file.found && !args.create_if_missing)
      return (args.ignore_if_missing ? unchanged : failed)(`unable to open ${name}`);
    const adding = { ...args, append_if_not_found: args.append_if_not_found || !file.found };
    const { text, diff, count } = addMissing(updateLines(file.text, settings, args), settings, adding);
    if (text === file.text) return unchanged(`File ${name} is in the correct state`);
    const plan = change(args.show_changes ? { diff } : {}, () => file.save(text), {
      would: `File ${name} is set to be changed (${count} lines)`,
      done: `Changed ${count} lines`,
    });
    return writing(plan, file, () => text, args.show_changes);
  },
});
