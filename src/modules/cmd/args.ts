import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import { arg, type ArgValues } from '../../engine/context/arg.ts';
import { pairsOf } from '../../engine/context/pairs.ts';
import { umaskArg } from '../../engine/context/runner-args.ts';
import { isTemplated } from '../../system/files/template.ts';

function variablesOf(value: Value): Record<string, string> | undefined {
  const pairs = pairsOf(value);
  return pairs && Object.fromEntries(pairs.map(([name, text]) => [name, str(text ?? '')]));
}

const listOrCommas = (value: Value): string[] =>
  Array.isArray(value)
    ? value.map(str)
    : str(value)
        .split(',')
        .map((item) => item.trim());

const statusesOf = (value: Value): number[] | undefined =>
  listOrCommas(value).every((item) => /^-?\d+$/.test(item)) ? listOrCommas(value).map(Number) : undefined;

/** How to run a command. The `cmd` states and functions share these; functions take the first five by position. */
export const commandArgs = {
  cwd: arg.string('The folder to run in. It is the home of the user unless set.'),
  stdin: arg.string('Text for the standard input. A written \\n becomes a newline.'),
  runas: arg.string("The user to run as, with that user's groups, home and login environment."),
  group: arg.string('The group to run as.'),
  shell: arg.string('The shell that runs the command. It is the grain `shell` unless set.'),
  env: arg.custom('a mapping, or a list of mappings', 'Variables to add to the environment.', variablesOf),
  clean_env: arg.flag('Start from an empty environment.'),
  prepend_path: arg.string('Folders to put at the front of PATH.'),
  umask: umaskArg('The umask of the command.'),
  timeout: arg.number('End the command and all its children after this many seconds.'),
  bg: arg.flag('Start the command and leave it running, with no input and no output.'),
  stdin_raw_newlines: arg.flag('Leave a written \\n in `stdin` as it is.'),
  success_retcodes: arg.custom('a list of whole numbers', 'Exit statuses that count as 0.', statusesOf),
  success_stdout: arg.custom('a list of strings', 'Succeed if the output holds one of these texts.', listOrCommas),
  success_stderr: arg.custom(
    'a list of strings',
    'Succeed if the error output holds one of these texts.',
    listOrCommas,
  ),
  redirect_stderr: arg.flag('Send the error output to the standard output.'),
  rstrip: arg.flag('Remove white space from the end of the output.', true),
  hide_output: arg.flag('Leave the output out of the result and the live view.'),
  output_loglevel: arg.string('`quiet` keeps the output out of the live view. It stays in the result.'),
  output_encoding: arg.string('The encoding of the output. It is UTF-8 unless set.'),
  reset_system_locale: arg.flag('Run in the C locale.', true),
  ignore_retcode: arg.flag('On the command line, exit with 0 whatever the status of the command.'),
  use_vt: arg.flag('Has no effect: the live view always shows the latest output, and no command gets a terminal.'),
  password: arg.value('Has no effect: it is for Windows.'),
  windows_codepage: arg.value('Has no effect: it is for Windows.'),
  encoded_cmd: arg.unsupported('It is for PowerShell.'),
  log_callback: arg.harmless('It takes a Python function.'),
  pillar: arg.unsupported('Give the template its values in `context`.', {}).usedIf(isTemplated),
  pillarenv: arg.unsupported("The template sees the run's pillar.").usedIf(isTemplated),
};

export interface CommandOptions extends Partial<ArgValues<typeof commandArgs>> {
  /** Hand the command to the shell. Otherwise it is split into words and run as it is. */
  readonly python_shell?: boolean;
  /** See `RunOptions`. */
  readonly mayShorten?: boolean;
}
