import { arg } from '../../context/arg.ts';
import { defineFunction, type FunctionDefinition } from '../../context/define-function.ts';
import type { Data } from '../../render/python/data.ts';
import { commandArgs } from '../../system/command/args.ts';
import type { CommandResult } from '../../system/command/run.ts';
import { openScript, runScript, scriptArgs } from '../../system/command/script.ts';
import { passOnStatus, pythonShell, usesShell } from './run.ts';

function scriptFunction(summary: string, pick: (result: CommandResult) => Data): FunctionDefinition {
  const { args, ...others } = scriptArgs;
  const source = arg.string('The script: a salt:// or http(s) address, or a path on the target.').required();
  return defineFunction({
    effect: 'changes',
    summary,
    args: { source, args, ...commandArgs, python_shell: pythonShell, ...others },
    positional: 7,
    async run(given, context) {
      const options = { ...given, python_shell: usesShell(given.python_shell, context) };
      const { result } = await runScript(context, await openScript(context, given.source, options), options);
      return pick(passOnStatus(result, options, context));
    },
  });
}

export const script = scriptFunction(
  'Copy a script to the target and run it. The result is as for `cmd.run_all`.',
  (ran) => ran,
);
export const scriptRetcode = scriptFunction(
  'Copy a script to the target, run it, and give its exit status.',
  (ran) => ran.retcode,
);
