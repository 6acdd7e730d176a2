import { isUtf8 } from 'node:buffer';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { compilePattern, escapePattern, parseFlags, RE, type PyPattern } from '../../base/python/regex.ts';
import { decodeText, encodeText } from '../../base/python/text.ts';
import type { Value } from '../../base/python/value.ts';
import { arg, type ArgValues } from '../../engine/context/arg.ts';
import type { Host } from '../../engine/host/host.ts';
import { withLastNewline } from '../../system/files/lines.ts';
import { backupSuffixArg, showChangesArg } from '../../system/files/plan-edit.ts';
import { readTextFile, type TextFile } from '../../system/files/text-file.ts';

export const searchArgs = {
  flags: arg.value("Flags of Python's `re`: a list of names or a number. They take the place of MULTILINE.").default(8),
  bufsize: arg.value('Has no effect: the whole file is read.'),
};

export const patternArg = arg.string('A Python regular expression.').required();
export const ignoreIfMissingArg = arg.flag('Do nothing if the file is missing, rather than fail.');

export const replaceArgs = {
  pattern: patternArg,
  repl: arg.string('What replaces each match. It may hold `\\1` and `\\g<name>`.').required(),
  count: arg.integer('The most matches to replace; 0 means all.').default(0),
  ...searchArgs,
  append_if_not_found: arg.flag('Add the text at the end if nothing matches.'),
  prepend_if_not_found: arg.flag('Add the text at the start if nothing matches.'),
  not_found_content: arg.string('The text to add then, in place of `repl`.'),
  backup: backupSuffixArg,
  show_changes: showChangesArg,
  ignore_if_missing: ignoreIfMissingArg,
  backslash_literal: arg.flag('Take backslashes in `repl` as they are.'),
};

interface FilePattern {
  search(text: string): boolean;
  replace(text: string, replacement: string, count: number): { text: string; count: number };
}

const byteByByte = (text: string): string => encodeText(text).toString('latin1');

/**
 * Salt matches a file's bytes: `.` is one byte, and `\w` is ASCII. Characters are matched instead where Salt fails: if the
 * pattern asks for Unicode, or if a replacement would cut a character in two.
 */
export function filePattern(pattern: string, flags: Value, more = 0): FilePattern {
  const given = parseFlags(flags) | more;
  const characters = (): PyPattern => compilePattern(pattern, given & RE.UNICODE ? given : given | RE.ASCII);
  const unicode = given & RE.UNICODE || /\\[uU]|\(\?[a-z]*u/.test(pattern.replace(/\\[^uU]/g, ''));
  const bytes = unicode ? undefined : compilePattern(byteByByte(pattern), given | RE.ASCII);
  return {
    search: (text) => (bytes ? bytes.search(byteByByte(text)) : characters().search(text)) !== undefined,
    replace(text, replacement, count) {
      if (bytes) {
        const replaced = bytes.replace(byteByByte(text), byteByByte(replacement), count);
        const result = Buffer.from(replaced.text, 'latin1');
        if (isUtf8(result) || !isUtf8(encodeText(text))) return { ...replaced, text: decodeText(result) };
      }
      return characters().replace(text, replacement, count);
    },
  };
}

/** The file that a pattern is to search. Only a pattern that names the carriage return sees it. */
export async function readForPattern(
  host: Host,
  name: string,
  { pattern, ignore_if_missing }: { pattern: string; ignore_if_missing: boolean },
): Promise<TextFile | undefined> {
  const file = await readTextFile(host, name, /\r|\\(r|x0d|015)/i.test(pattern));
  if (!file.found && !ignore_if_missing) throw new QctlError(`${name}: file not found`);
  return file.found && file;
}

export function replaceText(text: string, args: ArgValues<typeof replaceArgs>): string {
  const { repl, flags, append_if_not_found: append, prepend_if_not_found: prepend } = args;
  if (append && prepend) throw new QctlError('Only one of append and prepend_if_not_found is permitted');
  const replaced = filePattern(args.pattern, flags).replace(
    text,
    args.backslash_literal ? repl.replaceAll('\\', '\\\\') : repl,
    args.count,
  );
  if (replaced.count > 0 || !(append || prepend)) return replaced.text;
  const addition = args.not_found_content ?? repl;
  if (filePattern(`^${escapePattern(addition)}($|(?=\r\n))`, flags, RE.MULTILINE).search(text)) return text;
  return prepend ? `${addition}\n${text}` : `${withLastNewline(text)}${addition}\n`;
}
