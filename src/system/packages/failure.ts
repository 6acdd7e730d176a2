import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { toolFailure, type ToolResult } from '../tool.ts';

/** The lines that say why, the most telling first. A manager's last word is only that the program below it failed. */
const CAUSES = [
  /^dpkg(-\w+)?: (error|dependency problems)/,
  /^ \S+ : (Pre)?Depends: |^:: unable to satisfy dependency/,
  /^(>>> \[RPM\] |error: (?!failed to (commit|prepare)))/,
  /^(E|error|ERROR|Error): |^Error in |^(Failed to resolve the transaction|Transaction failed):/,
];

function causeIn(output: string): string | undefined {
  const lines = output.split(/[\r\n]+/).map((line) => line.trimEnd());
  const start = CAUSES.map((cause) => lines.findIndex((line) => cause.test(line))).find((at) => at >= 0);
  if (start === undefined) return undefined;
  const end = lines.findIndex((line, at) => at >= start && !line.endsWith(':'));
  const said = lines.slice(start, end < 0 ? undefined : end + 1);
  return said.map((line) => line.trim()).join(' ');
}

/** The stdout of a package manager that must have succeeded. Its error begins with the cause, which a verdict shows. */
export function managerOutput(result: ToolResult): string {
  if (result.status === 0) return result.stdout;
  // dpkg and the packages' scripts write their errors to apt's stdout.
  const output = `${result.stdout.trim()}\n${result.stderr}`.replaceAll('\r\n', '\n');
  const { message } = toolFailure({ ...result, stderr: output });
  throw new QctlError([causeIn(output), message].filter(Boolean).join('\n'));
}
