import { untilAborted } from '../../base/async/aborts.ts';
import { within } from '../../base/async/within.ts';
import type { Site } from '../../engine/context/site.ts';
import { type Program } from '../../protocol/from-worker/program.ts';
import { BOOT_SECONDS } from '../../protocol/limits.ts';
import { startProgram } from './start-program.ts';

/** Calls a qrexec service in a running qube. Everything that it sends back is hostile until checked. */
export function callService(site: Site, qube: string, service: string, user = 'root'): Promise<Program> {
  return startProgram(site.qrexecClient, ['-d', qube, `${user}:QUBESRPC ${service}+ dom0`]);
}

/** Waits for a service to end, whatever it comes to. False if it had not at the time limit. */
export async function waitFor(
  site: Site,
  qube: string,
  service: string,
  signal: AbortSignal,
  input = '',
): Promise<boolean> {
  const call = await callService(site, qube, service);
  call.stdin.end(input);
  call.stdout.resume();
  call.stderr.resume();
  try {
    return await untilAborted(within(BOOT_SECONDS, call.exited), signal);
  } finally {
    await call.end();
  }
}

export function waitForBoot(site: Site, qube: string, signal: AbortSignal): Promise<boolean> {
  return waitFor(site, qube, 'qubes.WaitForRunningSystem', signal);
}
