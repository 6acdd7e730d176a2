import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import type { Data } from '../../../base/python/data.ts';
import { str } from '../../../base/python/repr.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction, type FunctionDefinition } from '../../../engine/context/define-function.ts';
import { commandArgs } from '../args.ts';
import type { RunAllResult } from '../run.ts';
import { openScript, runScript, scriptArgs } from '../script.ts';
import { passOnStatus, pythonShell, usesShell } from './run.ts';

function scriptFunction(summary: string, pick: (result: RunAllResult) => Data): FunctionDefinition {
  const { args, ...others } = scriptArgs;
  const source = arg.string('The script: a salt:// or http(s) address, or a path on the target.').required();
  return defineFunction({
    effect: 'changes',
    mayOnlyRead: true,
    summary,
    args: { source, args, ...commandArgs, python_shell: pythonShell, ...others },
    positional: 7,
    keywords: 'Variables for the template. Without one, they are an error.',
    async run(given, context, { keywords }) {
      const variables = new Map([...keywords].map(([name, value]) => [str(name), value]));
      const [stray] = [...variables.keys()].filter((name) => !given.template || /^test$/i.test(name));
      if (stray) throw new QctlError(`cmd.script has no argument '${stray}'`);
      const options = { ...given, python_shell: usesShell(given.python_shell, context) };
      const { result } = await runScript(context, await openScript(context, given.source, options, variables), options);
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
