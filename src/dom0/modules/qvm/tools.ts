import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import type { Context } from '../../../engine/context/context.ts';
import type { Outcome } from '../../../engine/context/plan.ts';
import type { ProcessOptions } from '../../../engine/host/host.ts';
import { textFromQube } from '../../../protocol/from-qube.ts';

export interface QubesToolResult {
  readonly status: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** The outcome of a change that ran a tool, whose status and output the function of the same name returns. */
export interface ToolOutcome extends Outcome {
  readonly tool?: QubesToolResult;
}

/** Runs one of Qubes' own programs. What it prints may come from a qube, so it is made safe here. */
export async function runQubesTool(
  context: Context,
  argv: readonly string[],
  options?: ProcessOptions,
): Promise<QubesToolResult> {
  const { status, stdout, stderr } = await (context.dom0?.site.toolHost(context.host) ?? context.host).run(
    argv,
    options,
  );
  return { status, stdout: textFromQube(stdout), stderr: textFromQube(stderr) };
}

export async function runQubesToolOrFail(
  context: Context,
  argv: readonly string[],
  options?: ProcessOptions,
): Promise<QubesToolResult> {
  const result = await runQubesTool(context, argv, options);
  if (result.status === 0) return result;
  throw new QctlError(`${argv.join(' ')} exited with ${result.status}: ${result.stderr || result.stdout}`);
}

/** The menus are files in the desktop user's home, so that user copies them. */
export async function copyAppMenus(context: Context, source: string, name: string): Promise<void> {
  if (!(await context.host.which('qvm-appmenus'))) {
    return context.emit({
      type: 'warning',
      diagnostic: { message: `qvm-appmenus is missing, so ${name} has no menu entries` },
    });
  }
  const user = context.host.facts.uid === 0 ? (await context.host.group('qubes'))?.members[0] : undefined;
  await runQubesToolOrFail(context, ['qvm-appmenus', '--init', '--update', '--source', source, name], { user });
}
