import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../../base/diagnostics/near-name.ts';
import type { Data } from '../../../base/python/data.ts';
import { str } from '../../../base/python/repr.ts';
import { arg } from '../../../engine/context/arg.ts';
import {
  defineFunction,
  type FunctionContext,
  type FunctionDefinition,
} from '../../../engine/context/define-function.ts';
import { commandArgs, type CommandOptions } from '../args.ts';
import { runCommand, type RunAllResult } from '../run.ts';
import { renderCommand } from '../template.ts';

export const pythonShell = arg.boolean(
  'Hand the command to the shell. Unless set, that is so on the command line, but not in a template or a state.',
);

export const usesShell = (given: boolean | undefined, { fromCommandLine, settings }: FunctionContext): boolean =>
  given ?? (fromCommandLine || settings.get('cmd_safe') === false);

/** Makes the status of the command that of the call. */
export function passOnStatus(result: RunAllResult, options: CommandOptions, context: FunctionContext): RunAllResult {
  if (result.retcode && !options.ignore_retcode) context.setExitCode(1);
  return result;
}

const args = {
  cmd: arg
    .custom('a command', 'The command: one string, or a list of words.', (value) =>
      Array.isArray(value) ? value.map(str) : str(value),
    )
    .required(),
  ...commandArgs,
  python_shell: pythonShell,
  template: arg.string('Render the command and `cwd` with this engine: jinja.'),
  saltenv: arg.string('The environment that the template imports from.'),
  raise_err: arg.flag('Make a command that fails an error.'),
};

function warnOfIgnored(name: string, { emit }: FunctionContext): void {
  const hint = name === 'user' ? "To run it as another user, write 'runas'." : didYouMean(name, Object.keys(args));
  emit({
    type: 'warning',
    diagnostic: { message: `the cmd functions have no argument '${name}'; it is ignored`, hint },
  });
}

function commandFunction(
  summary: string,
  pick: (result: RunAllResult) => Data,
  defaults: CommandOptions = {},
): FunctionDefinition {
  return defineFunction({
    effect: 'changes',
    mayOnlyRead: true,
    summary,
    args,
    positional: 6,
    keywords: 'Any other argument is ignored, as in Salt, with a warning.',
    async run({ cmd, ...given }, context, { keywords }) {
      for (const name of keywords.keys().map(str)) warnOfIgnored(name, context);
      const inEnvironment = { ...context, saltenv: given.saltenv ?? context.saltenv };
      const { command, cwd } =
        typeof cmd === 'string' ? await renderCommand(inEnvironment, cmd, given) : { ...given, command: cmd };
      const python_shell = usesShell(given.python_shell ?? defaults.python_shell, context);
      const redirect_stderr = defaults.redirect_stderr ?? given.redirect_stderr;
      const { result } = await runCommand(context, command, { ...given, cwd, python_shell, redirect_stderr });
      if (given.raise_err && result.retcode && !given.ignore_retcode) {
        throw new QctlError(`the command failed with status ${result.retcode}\n${result.stdout}`.trimEnd());
      }
      return pick(passOnStatus(result, given, context));
    },
  });
}

export const run = commandFunction(
  'Run a command, and give its output and error output as one text.',
  (ran) => ran.stdout,
  {
    redirect_stderr: true,
  },
);
export const shell = commandFunction('As `cmd.run`, but in a shell wherever it is called from.', (ran) => ran.stdout, {
  redirect_stderr: true,
  python_shell: true,
});
export const runAll = commandFunction(
  'Run a command, and give its `pid`, `retcode`, `stdout` and `stderr`.',
  (ran) => ran,
);
export const runStdout = commandFunction('Run a command, and give its output.', (ran) => ran.stdout);
export const runStderr = commandFunction('Run a command, and give its error output.', (ran) => ran.stderr);
export const retcode = commandFunction('Run a command, and give its exit status.', (ran) => ran.retcode, {
  redirect_stderr: true,
});
