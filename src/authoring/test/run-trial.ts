import { createInterface } from 'node:readline';
import { onAbort } from '../../base/async/aborts.ts';
import { describeError } from '../../base/diagnostics/format.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { Site } from '../../engine/context/site.ts';
import { stderrOf, type Program } from '../../protocol/from-worker/program.ts';
import { eventOf, type Applied, type Problem, type TrialListener, type TrialEvent } from './events.ts';
import { encodeTrialJob } from './job.ts';
import { carriedSettings, copyTrees } from './set-up.ts';
import type { FleetFile, Trial } from './test-file.ts';

/** A sandbox that lasts for one trial. */
export interface TrialSandbox {
  readonly folder: string;
  /** Why it is made of plain folders, if it is. */
  readonly why?: string;
  /** Whether its dom0 has this path of its own, in place of the machine's. */
  hasOwn(path: string): boolean;
  /** Starts the program that calls `tryHere` in its dom0. */
  start(): Promise<Program>;
}

export interface TrialSetup {
  readonly site: Site;
  readonly settings: Settings;
  readonly stop: AbortSignal;
  /** Makes a sandbox, and destroys it however `use` ends. */
  readonly withSandbox: (fleet: FleetFile | undefined, use: (sandbox: TrialSandbox) => Promise<void>) => Promise<void>;
}

export interface TrialResult {
  readonly formula: string;
  readonly variant: string | null;
  /** `incomplete` where nothing was found wrong, but something could not run. */
  readonly verdict: 'pass' | 'fail' | 'incomplete';
  readonly applied: readonly Applied[];
  readonly expectations: { readonly met: number; readonly total: number };
  readonly problems: readonly Problem[];
  readonly notes: readonly string[];
}

const INTERRUPTED: Problem = { kind: 'not-run', message: 'interrupted' };

async function runIn(
  sandbox: TrialSandbox,
  trial: Trial,
  { site, settings, stop }: TrialSetup,
  tell: TrialListener,
): Promise<void> {
  if (stop.aborted) return;
  if (sandbox.why !== undefined) {
    const limits = 'only file, test and qvm states run, and no command';
    tell({ type: 'note', note: `the qubes are plain folders, because ${sandbox.why}: ${limits}` });
  }
  copyTrees(site, settings, sandbox);
  const program = await sandbox.start();
  const errorOutput = stderrOf(program.stderr);
  // Nothing in the sandbox is worth a wait for the running states.
  const unlisten = onAbort(stop, () => void program.end());
  try {
    program.stdin.end(encodeTrialJob({ trial, settings: carriedSettings(settings) }));
    for await (const line of createInterface({ input: program.stdout })) {
      const event = eventOf(line);
      if (event) tell(event);
      if (event?.type === 'end') return;
    }
    if (stop.aborted) return;
    const message = `qctl ended early in the sandbox, with status ${await program.exited}`;
    tell({ type: 'problem', problem: { kind: 'error', message, detail: errorOutput() } });
  } finally {
    unlisten();
    await program.end();
  }
}

/** Runs one trial in a sandbox of its own. Whatever goes wrong is part of the result. */
export async function runTrial(trial: Trial, setup: TrialSetup, listen: TrialListener): Promise<TrialResult> {
  const events: TrialEvent[] = [];
  const tell: TrialListener = (event) => {
    events.push(event);
    listen(event);
  };
  await setup
    .withSandbox(trial.fleet, (sandbox) => runIn(sandbox, trial, setup, tell))
    .catch((error: unknown) => tell({ type: 'problem', problem: { kind: 'error', message: describeError(error) } }));
  if (setup.stop.aborted && !events.some(({ type }) => type === 'end')) tell({ type: 'problem', problem: INTERRUPTED });

  const problems = events.flatMap((event) => (event.type === 'problem' ? [event.problem] : []));
  return {
    formula: trial.formula.name,
    variant: trial.variant ?? null,
    verdict: problems.length === 0 ? 'pass' : problems.every(({ kind }) => kind === 'not-run') ? 'incomplete' : 'fail',
    applied: events.flatMap((event) => (event.type === 'applied' ? [event.applied] : [])),
    expectations: { met: events.filter(({ type }) => type === 'met').length, total: trial.expectations.length },
    problems,
    notes: events.flatMap((event) => (event.type === 'note' ? [event.note] : [])),
  };
}
