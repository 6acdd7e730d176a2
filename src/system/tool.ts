import { QctlError } from '../base/diagnostics/diagnostic.ts';
import { formatDiagnostic } from '../base/diagnostics/format.ts';
import { repr } from '../base/python/repr.ts';
import type { Context } from '../engine/context/context.ts';
import { HostLostError, type Host, type ProcessOptions } from '../engine/host/host.ts';
import { orNothing } from './probe.ts';

/** How much of a failed program's output is quoted. The cause is at the end, so the end is kept. */
export const MAX_QUOTED_OUTPUT = 3000;

export interface ToolResult {
  readonly argv: readonly string[];
  readonly status: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs a system program untranslated, because its output is parsed. */
export async function runTool(host: Host, argv: readonly string[], options: ProcessOptions = {}): Promise<ToolResult> {
  const env = { LC_ALL: 'C.UTF-8', LANGUAGE: null, ...options.env };
  const { status, stdout, stderr } = await host.run(argv, { stdin: '', ...options, env });
  return { argv, status, stdout: stdout.toString(), stderr: stderr.toString() };
}

/** The error for a program that failed, in the program's own words. It never shows the arguments. */
export function toolFailure({ argv, status, stdout, stderr }: ToolResult): QctlError {
  const said = stderr.trim() || stdout.trim();
  const quoted = said.length > MAX_QUOTED_OUTPUT ? `...${said.slice(-MAX_QUOTED_OUTPUT)}` : said;
  return new QctlError(`${argv[0]} failed with status ${status}${quoted && `:\n${quoted}`}`);
}

/** The stdout of a program that must have succeeded. */
export function checked(result: ToolResult): string {
  if (result.status !== 0) throw toolFailure(result);
  return result.stdout;
}

export async function runChecked(host: Host, argv: readonly string[], options?: ProcessOptions): Promise<string> {
  return checked(await runTool(host, argv, options));
}

/** For a mere fact: nothing where the program is missing or fails. */
export async function outputOf(host: Host, argv: readonly string[]): Promise<string | undefined> {
  const result = await orNothing(runTool(host, argv));
  return result?.status === 0 ? result.stdout : undefined;
}

/** Why a step failed, for a state that must still report the changes that it made before. */
export async function failureOf(step: () => Promise<unknown>): Promise<string | undefined> {
  try {
    await step();
    return undefined;
  } catch (error) {
    if (!(error instanceof QctlError) || error instanceof HostLostError) throw error;
    return formatDiagnostic(error);
  }
}

export function outputLines(output: string): string[] {
  return output.split(/\r?\n/).filter((line) => line !== '');
}

/** Sends a long-running program's latest line to the live view. */
export function liveOutput({ emit }: Pick<Context, 'emit'>): Pick<ProcessOptions, 'onOutput'> {
  return { onOutput: (line) => emit({ type: 'output', line }) };
}

/** Refuses a name that a program would take for an option, or a line-based file for several entries. */
export function operand(kind: string, name: string): string {
  if (/^$|^-|\p{Cc}/u.test(name)) throw new QctlError(`${repr(name)} is not a valid ${kind}`);
  return name;
}

/** Command-line flags: `true` gives the flag alone, `false` and `undefined` nothing, anything else the flag and it. */
export function flags(table: Readonly<Record<string, string | number | boolean | undefined>>): string[] {
  return Object.entries(table).flatMap(([flag, value]) =>
    value === undefined || value === false ? [] : value === true ? [flag] : [flag, String(value)],
  );
}
