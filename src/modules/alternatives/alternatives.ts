import type { Host } from '../../engine/host/host.ts';
import { operand, runChecked, runTool } from '../../system/tool.ts';

export interface Alternatives {
  readonly automatic: boolean;
  readonly current: string | undefined;
  readonly paths: readonly string[];
}

/** Reads Debian's and Fedora's output alike. Nothing if there is no such group. */
export async function readAlternatives(host: Host, name: string): Promise<Alternatives | undefined> {
  const { status, stdout } = await runTool(host, ['update-alternatives', '--display', operand('alternative', name)]);
  if (status !== 0) return undefined;
  return {
    automatic: /^.* - (auto mode|status is auto)/.test(stdout),
    current: /link currently points to (.+)/.exec(stdout)?.[1],
    paths: stdout.match(/^\/.*(?= - (family .* )?priority )/gm) ?? [],
  };
}

export async function updateAlternatives(host: Host, ...args: string[]): Promise<string> {
  return (await runChecked(host, ['update-alternatives', ...args])).trim();
}
