import { describeError } from '../../base/diagnostics/format.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { localHost } from '../../dom0/host/local-host.ts';
import { callService, waitForBoot } from '../../dom0/job/qrexec.ts';
import { Inventory } from '../../dom0/plan/inventory.ts';
import type { Lease } from '../../dom0/power/power.ts';
import { DOM0 } from '../../dom0/run/events.ts';
import { Run } from '../../dom0/run/run.ts';
import type { Host } from '../../engine/host/host.ts';
import type { AdminClient } from '../../qubesd/client.ts';
// eslint-disable-next-line layers/one-way -- The qubes of a throw-away sandbox are read with no worker between.
import { connectAgent } from '../../worker/host/agent-host.ts';
import { contextOf, recordOf, type TrialRun } from './apply.ts';
import { lookAtCall } from './call.ts';
import type { Problem } from './events.ts';
import type { Expectation } from './expectation.ts';
import { lookAtCommand, lookAtFile, lookAtSetting, type Mismatch, type Quote } from './look.ts';

export const MAX_QUOTED_LENGTH = 400;

/** One qube under examination. It is started only for a file or a command, and so shows what outlasts a restart. */
interface Examined {
  readonly admin: AdminClient;
  readonly dom0: Host;
  readonly host: () => Promise<Host>;
  readonly mask: (text: string) => string;
}

async function reach(qube: string, lease: Lease, { site, stop }: TrialRun): Promise<Host> {
  if (await lease.started) await waitForBoot(site, qube, stop);
  const shell = await callService(site, qube, 'qubes.VMShell');
  const { stdin } = shell;
  return site.adaptHost(await connectAgent({ ...shell, write: (bytes) => stdin.write(bytes), end: () => stdin.end() }));
}

async function missesOf(expectation: Expectation, { admin, dom0, host, mask }: Examined): Promise<Mismatch[]> {
  const quote: Quote = (text) => {
    const shown = mask(text);
    return JSON.stringify(shown.slice(0, MAX_QUOTED_LENGTH)) + (shown.length > MAX_QUOTED_LENGTH ? '...' : '');
  };
  const { subject } = expectation;
  if (expectation.kind === 'file') return lookAtFile(await host(), subject, expectation, quote);
  if (expectation.kind === 'command') return lookAtCommand(await host(), subject, expectation, quote);
  if (expectation.kind === 'call') return lookAtCall(dom0, admin, expectation);
  return lookAtSetting(admin, expectation, quote);
}

async function problemsOf(expectation: Expectation, examined: Examined, { site }: TrialRun): Promise<Problem[]> {
  const { kind, qube: target, subject, location } = expectation;
  const what = `the ${kind} ${examined.mask(kind === 'command' ? `'${subject.trim()}'` : subject)}`;
  if (kind === 'command' && site.whyNoCommands) {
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

async function checkQube(
  run: Run,
  qube: string,
  own: readonly Expectation[],
  fleet: Inventory,
  trial: TrialRun,
): Promise<void> {
  const record = recordOf(qube, trial);
  const context = await contextOf(run);
  await record.pillar(context);
  const power = await run.power();
  let lease: Lease | undefined;
  let reached: Promise<Host> | undefined;
  const host = (): Promise<Host> =>
    (reached ??=
      qube === DOM0
        ? Promise.resolve(trial.site.adaptHost(localHost()))
        : reach(qube, (lease = power.lease(fleet, qube, trial.stop)), trial));
  for (const expectation of own) {
    const problems = await problemsOf(
      expectation,
      { admin: run.admin, dom0: context.host, host, mask: record.secrets.mask },
      trial,
    );
    for (const problem of problems) trial.tell({ type: 'problem', problem });
    if (problems.length === 0) trial.tell({ type: 'met' });
  }
  await (await reached?.catch(() => undefined))?.close();
  await lease?.end();
}

/** Checks every expectation, qube by qube. */
export function checkExpectations(expectations: readonly Expectation[], trial: TrialRun): Promise<void> {
  return Run.with(trial, async (run) => {
    const fleet = await Inventory.read(run.admin);
    for (const qube of new Set(expectations.map((expectation) => expectation.qube))) {
      const own = expectations.filter((expectation) => expectation.qube === qube);
      if (fleet.qubes.has(qube)) {
        await checkQube(run, qube, own, fleet, trial);
        continue;
      }
      const detail = didYouMean(qube, fleet.qubes.keys()) ?? `The qubes are: ${[...fleet.qubes.keys()].join(', ')}.`;
      const message = `there is no qube '${qube}'`;
      trial.tell({ type: 'problem', problem: { kind: 'expectation', location: own[0]?.location, message, detail } });
    }
  });
}
