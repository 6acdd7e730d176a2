import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { isFolder } from '../../../system/files/paths.ts';
import { variablesArg } from '../../../system/named-values.ts';
import { checked, liveOutput, runTool, toolFailure, type ToolResult } from '../../../system/tool.ts';

export const npmArgs = {
  dir: arg.string("A project's folder. Without it, packages are installed for the whole system."),
  user: arg.string('The user that runs npm.'),
  env: variablesArg("Variables for npm's environment."),
};
type NpmArgs = ArgValues<typeof npmArgs>;

interface Listed {
  readonly version?: string;
  readonly resolved?: string;
}

const npm = (context: Context, { dir, user, env }: NpmArgs, args: readonly string[]): Promise<ToolResult> =>
  runTool(context.host, ['npm', ...(dir ? ['--prefix', dir] : ['--global']), ...args], {
    cwd: dir ?? '/',
    user,
    env,
    ...(args[0] !== 'ls' && liveOutput(context)),
  });

export async function runNpm(context: Context, given: NpmArgs, ...args: string[]): Promise<void> {
  checked(await npm(context, given, args));
}

/** By name. A dry run finds none where an earlier state may still bring npm, the user or the folder. */
export async function npmPackages(context: Context, given: NpmArgs): Promise<Map<string, Listed>> {
  const { host, test } = context;
  const { dir = '/', user = 0 } = given;
  const [program, account, folder] = await Promise.all([host.which('npm'), host.user(user), isFolder(host, dir)]);
  if (test && !(program && account && folder)) return new Map();
  if (!program) throw new QctlError('npm is not installed', { hint: 'Require a pkg.installed state for it.' });
  // npm's status is not 0 where anything is amiss in the folder, but its list still holds.
  const result = await npm(context, given, ['ls', '--json', '--depth=0']);
  try {
    const { dependencies = {} } = JSON.parse(result.stdout) as { dependencies?: Record<string, Listed> };
    return new Map(Object.entries(dependencies).filter(([, { version }]) => version !== undefined));
  } catch {
    throw toolFailure(result);
  }
}
