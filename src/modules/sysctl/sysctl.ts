import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { repr } from '../../base/python/repr.ts';
import { arg } from '../../engine/context/arg.ts';
import type { Host } from '../../engine/host/host.ts';
import { editConfig, readLines } from '../../system/config-file.ts';
import { operand, runTool, toolFailure } from '../../system/tool.ts';

export const SYSCTL_CONFIG = '/etc/sysctl.d/99-salt.conf';
export const sysctlConfigArg = arg.string('The file that sets it at boot.').default(SYSCTL_CONFIG);

const HEADER = ['#', '# Kernel sysctl configuration', '#'];

const sameValue = (a: string | undefined, b: string): boolean =>
  a?.trim().split(/\s+/).join() === b.trim().split(/\s+/).join();

export function parameterIn(line: string): [name: string, value: string] | undefined {
  const [, name, value = ''] = /^\s*-?([^\s#;=]+)\s*=(.*)/.exec(line) ?? [];
  return name ? [name, value.trim()] : undefined;
}

function checkedName(name: string): string {
  if (/[\s=#;]/.test(operand('kernel parameter', name)))
    throw new QctlError(`${repr(name)} is not a valid kernel parameter`);
  return name;
}

export async function readParameter(host: Host, name: string): Promise<string | undefined> {
  const { status, stdout } = await runTool(host, ['sysctl', '-n', checkedName(name)]);
  return status === 0 ? stdout.trimEnd() : undefined;
}

export async function assignParameter(host: Host, name: string, value: string): Promise<void> {
  const result = await runTool(host, ['sysctl', '-w', `${checkedName(name)}=${value}`]);
  // Some versions complain of a value that the kernel refused, and still succeed.
  if (result.status !== 0 || result.stderr.trim()) throw toolFailure(result);
}

/** What it takes to have the value both now and at boot. Nothing if it is so. */
export async function persistence(
  host: Host,
  name: string,
  value: string,
  config: string,
): Promise<(() => Promise<void>) | undefined> {
  if (/[\r\n]/.test(value.trim())) throw new QctlError(`the value of ${name} must be one line`);
  const [running, lines] = await Promise.all([readParameter(host, name), readLines(host, config)]);
  const stored = lines.map(parameterIn).map((pair) => (pair?.[0] === name ? pair[1] : undefined));
  const isStale = (at: number): boolean => stored[at] !== undefined && !sameValue(stored[at], value);
  const setting = `${name} = ${value.trim()}`;
  const edited = stored.some((one) => one !== undefined)
    ? lines.map((line, at) => (isStale(at) ? setting : line))
    : [...(lines.length > 0 ? lines : HEADER), setting];
  const isStored = edited.join('\n') === lines.join('\n');
  if (isStored && sameValue(running, value)) return undefined;
  return async () => {
    // The kernel comes first, so that a value which it refuses is not stored.
    if (!sameValue(running, value)) await assignParameter(host, name, value.trim());
    if (!isStored) await editConfig(host, config, lines, edited);
  };
}
