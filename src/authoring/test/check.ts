import { describeError } from '../../diagnostics/format.ts';
import { didYouMean } from '../../diagnostics/near-name.ts';
import { Inventory } from '../../fleet/inventory.ts';
import { Power } from '../../fleet/power.ts';
import { DOM0 } from '../../fleet/run.ts';
import { connectAgent } from '../../host/agent.ts';
import type { Host } from '../../host/host.ts';
import { localHost } from '../../host/local.ts';
import { AdminClient } from '../../qubesd/client.ts';
import { callService, waitForBoot } from '../../transport/qrexec.ts';
import { recordOf, withContext, type TrialRun } from './apply.ts';
import type { Problem } from './events.ts';
import type { Expectation } from './expectation.ts';
import { lookAtCommand, lookAtFile, lookAtSetting, type Miss, type Quote } from './look.ts';

export const MAX_QUOTED_LENGTH = 400;

/** One qube under examination. It is started only for a file or a command, and so shows what outlasts a restart. */
interface Examined {
  readonly admin: AdminClient;
  readonly host: () => Promise<Host>;
  readonly mask: (text: string) => string;
}

async function reach(qube: string, power: Power, { site, stop }: TrialRun): Promise<Host> {
  if (qube === DOM0) return localHost(site.folderRoot);
  if (await power.start(qube, stop)) await waitForBoot(site, qube, stop);
  const shell = await callService(site, qube, 'qubes.VMShell');
  return connectAgent({ ...shell, write: (bytes) => void shell.stdin.write(bytes), end: () => void shell.stdin.end() });
}

async function missesOf(expectation: Expectation, { admin, host, mask }: Examined): Promise<Miss[]> {
  const quote: Quote = (text) => {
    const shown = mask(text);
    return JSON.stringify(shown.slice(0, MAX_QUOTED_LENGTH)) + (shown.length > MAX_QUOTED_LENGTH ? '...' : '');
  };
  const { subject } = expectation;
  if (expectation.kind === 'file') return lookAtFile(await host(), subject, expectation, quote);
  if (expectation.kind === 'command') return lookAtCommand(await host(), subject, expectation, quote);
  return lookAtSetting(admin, expectation, quote);
}

async function problemsOf(expectation: Expectation, examined: Examined, { site }: TrialRun): Promise<Problem[]> {
  const { kind, qube: target, subject, location } = expectation;
  const what = `the ${kind} ${examined.mask(kind === 'command' ? `'${subject.trim()}'` : subject)}`;
  if (kind === 'command' && site.folderRoot !== undefined) {
    return [{ kind: 'not-run', target, location, message: `${what} needs root` }];
  }
  try {
    return (await missesOf(expectation, examined)).map(({ wanted, found, hint }) => {
      return {
        kind: 'expectation',
        target,
        location,
        message: `${what} is not as expected`,
        wanted,
        found,
        detail: hint,
      };
    });
  } catch (error) {
    const detail = examined.mask(describeError(error));
    return [{ kind: 'error', target, location, message: `${what} could not be checked`, detail }];
  }
}

async function checkQube(qube: string, own: readonly Expectation[], fleet: Inventory, run: TrialRun): Promise<void> {
  const record = recordOf(qube, run);
  await withContext(run, (dom0) => record.pillar(dom0));
  const power = new Power(run.site, fleet);
  let reached: Promise<Host> | undefined;
  const examined = { admin: fleet.admin, host: () => (reached ??= reach(qube, power, run)), mask: record.secrets.mask };
  for (const expectation of own) {
    const problems = await problemsOf(expectation, examined, run);
    for (const problem of problems) run.tell({ type: 'problem', problem });
    if (problems.length === 0) run.tell({ type: 'met' });
  }
  await (await reached?.catch(() => undefined))?.close();
  await power.restore(qube);
  await power.close();
}

/** Checks every expectation, qube by qube. */
export async function checkExpectations(expectations: readonly Expectation[], run: TrialRun): Promise<void> {
  const fleet = await Inventory.read(new AdminClient(run.site.qubesdSocket));
  for (const qube of new Set(expectations.map((expectation) => expectation.qube))) {
    const own = expectations.filter((expectation) => expectation.qube === qube);
    if (fleet.qubes.has(qube)) {
      await checkQube(qube, own, fleet, run);
      continue;
    }
    const detail = didYouMean(qube, fleet.qubes.keys()) ?? `The qubes are: ${[...fleet.qubes.keys()].join(', ')}.`;
    const message = `there is no qube '${qube}'`;
    run.tell({ type: 'problem', problem: { kind: 'expectation', location: own[0]?.location, message, detail } });
  }
}
