import { arg, type ArgValues } from '../../context/arg.ts';
import { defineState } from '../../context/define-state.ts';
import { change, failed, unchanged } from '../../context/plan.ts';
import { QctlError } from '../../diagnostics/diagnostic.ts';
import { str, typeName } from '../../render/python/repr.ts';
import { strip } from '../../render/python/strings.ts';
import type { Value } from '../../render/python/value.ts';
import { linesOf, withLastNewline } from '../../system/files/lines.ts';
import { absolutePath } from '../../system/files/paths.ts';
import { showChangesArg } from '../../system/files/plan-edit.ts';
import { ignoreIfMissingArg } from '../../system/files/replace.ts';
import { readTextFile } from '../../system/files/text-file.ts';

const keyvalueArgs = {
  key: arg.string('The key to set.'),
  value: arg.value('Its value.'),
  key_values: arg.dict('Several keys with their values, in place of `key` and `value`.'),
  separator: arg.string('What stands between a key and its value, spaces included.').default('='),
  count: arg.integer('How many lines with a key to keep; further ones are removed. -1 keeps all.').default(1),
  uncomment: arg.string('Characters to take off the start of a line, such as `# `.'),
  key_ignore_case: arg.flag('Match keys in any case.'),
  value_ignore_case: arg.flag('Accept a value in any case.'),
  append_if_not_found: arg.flag('Add missing keys at the end.'),
  prepend_if_not_found: arg.flag('Add missing keys at the start.'),
  ignore_if_missing: ignoreIfMissingArg,
  show_changes: showChangesArg,
  search_only: arg.unsupported('Use test=True, or file.search in unless.'),
};

type Args = ArgValues<typeof keyvalueArgs>;

interface Setting {
  readonly key: string;
  readonly value: Value;
  /** How many more lines may have this key. Negative for any number. */
  room: number;
  seen: boolean;
}

interface Edited {
  readonly text: string;
  /** Salt's own form: each old line after `-`, each new one after `+`. */
  readonly diff: string;
  readonly count: number;
}

function settingsOf({ key, value = null, key_values, count }: Args): Setting[] {
  const single = key !== undefined && value !== null;
  if (single && key_values) throw new QctlError('file.keyvalue can not combine key_values with key and value');
  const pairs = single ? [[key, value] as const] : [...(key_values ?? [])];
  if (pairs.length === 0) throw new QctlError('file.keyvalue key and value not supplied and key_values is empty');
  return pairs.map(([name, wanted]) => ({ key: str(name), value: wanted, room: count, seen: false }));
}

const folded = (text: string, ignoreCase: boolean): string => (ignoreCase ? text.toLowerCase() : text);

function updateLines(original: string, settings: readonly Setting[], args: Args): Edited {
  const { separator } = args;
  const byKey = new Map(settings.map((setting) => [folded(setting.key, args.key_ignore_case), setting]));
  let [text, diff, count] = ['', '', 0];
  for (const line of linesOf(original)) {
    const bare = strip(line, args.uncomment ?? ' \t', 'left');
    const [key = '', ...rest] = bare.split(separator);
    const setting = rest.length > 0 ? byKey.get(folded(key, args.key_ignore_case)) : undefined;
    if (!setting) {
      text += line;
      continue;
    }
    const { value, room } = setting;
    const [present, wanted] = [rest.join(separator), str(value)].map((one) =>
      folded(one.trim(), args.value_ignore_case),
    );
    const stays = bare === line ? room !== 0 && present === wanted : room <= 0;
    if (room > 0) setting.room--;
    setting.seen ||= bare === line || !stays;
    const fresh = room === 0 ? '' : `${key}${separator}${str(value)}\n`;
    text += stays ? line : fresh;
    if (stays) continue;
    const shown = typeof value === 'string' ? fresh : `${fresh.trimEnd()} (from ${typeName(value)} type)\n`;
    [diff, count] = [`${diff}- ${line}${fresh && `+ ${shown}`}`, count + 1];
  }
  return { text, diff, count };
}

function addMissing(edited: Edited, settings: readonly Setting[], args: Args): Edited {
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
  async plan(args, { host }) {
    const settings = settingsOf(args);
    const name = await absolutePath(host, args.name);
    const file = await readTextFile(host, name);
    if (!file.found) return (args.ignore_if_missing ? unchanged : failed)(`unable to open ${name}`);
    const { text, diff, count } = addMissing(updateLines(file.text, settings, args), settings, args);
    if (text === file.text) return unchanged(`File ${name} is in the correct state`);
    return change(args.show_changes ? { diff } : {}, () => file.save(text), {
      would: `File ${name} is set to be changed (${count} lines)`,
      done: `Changed ${count} lines`,
    });
  },
});
