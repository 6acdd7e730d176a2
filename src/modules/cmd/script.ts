import { posix } from 'node:path';
import { str } from '../../base/python/repr.ts';
import { shellQuote } from '../../base/python/shlex.ts';
import { arg, type ArgValues } from '../../engine/context/arg.ts';
import type { Context } from '../../engine/context/context.ts';
import { openSource, type SourceFile } from '../../system/files/source.ts';
import { templateArgs, type StateVariables } from '../../system/files/template.ts';
import type { CommandOptions } from './args.ts';
import { runCommand, type CommandEnd } from './run.ts';

export const scriptArgs = {
  args: arg.custom('a string or a list', 'The arguments of the script, as on a command line.', (value) =>
    Array.isArray(value) ? value.map((word) => shellQuote(str(word))).join(' ') : str(value),
  ),
  ...templateArgs,
  saltenv: arg.string('The environment of a salt:// source that names none.'),
};

type ScriptOptions = CommandOptions & Partial<ArgValues<typeof scriptArgs>>;

export function openScript(
  context: Context,
  source: string,
  options: ScriptOptions,
  variables: StateVariables,
): Promise<SourceFile> {
  return openSource(context, { ...options, source, skip_verify: true }, variables);
}

/** Runs a private copy of the script, which only its user can read. */
export async function runScript(context: Context, script: SourceFile, options: ScriptOptions): Promise<CommandEnd> {
  const { host } = context;
  const [folder, user] = await Promise.all([
    host.temporaryFolder(),
    options.runas ? host.user(options.runas) : undefined,
  ]);
  const path = `${folder}/${posix.basename(script.address.replace(/\?.*/, ''))}`;
  try {
    await host.write(path, await script.content(), { mode: 0o500, uid: user?.uid });
    if (user) await host.setAttributes(folder, { uid: user.uid });
    return await runCommand(context, `${shellQuote(path)} ${options.args ?? ''}`.trimEnd(), options);
  } finally {
    if (!options.bg) await host.remove(folder);
  }
}
