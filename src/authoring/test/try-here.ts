import { describeError } from '../../base/diagnostics/format.ts';
import { toDict } from '../../base/python/data.ts';
import { Settings } from '../../base/settings/settings.ts';
import type { RunEvent, RunResult } from '../../dom0/run/events.ts';
import { loadSettings } from '../../dom0/settings/load.ts';
import { replaceKeys } from '../../dom0/settings/read-files.ts';
import type { Site } from '../../engine/context/site.ts';
import { applyFormula, type TrialRun } from './apply.ts';
import { checkExpectations } from './check.ts';
import type { Pass, TrialListener } from './events.ts';
import type { TrialJob } from './job.ts';
import { problemsOf } from './problems.ts';
import { siteInSandbox } from './set-up.ts';
import type { Trial } from './test-file.ts';

function runFor({ trial, settings: carried }: TrialJob, site: Site, tell: TrialListener): TrialRun {
  const stock = loadSettings(site, undefined, () => undefined);
  const settings = new Settings(replaceKeys(stock.values, carried));
  const onEvent = (event: RunEvent): void => {
    if (event.type === 'log') tell(event);
    if (event.type !== 'warning') return;
    // An error's own message is not one of the properties that JSON sees.
    tell({ type: 'warning', diagnostic: { ...event.diagnostic, message: event.diagnostic.message } });
  };
  const never = new AbortController().signal;
  const keywords = toDict({ pillar: trial.pillar.size > 0 ? trial.pillar : undefined });
  return { site: siteInSandbox(site, settings), settings, onEvent, stop: never, kill: never, keywords, tell };
}

/** Tells how a pass went, and whether every state in it succeeded. */
function report(pass: Pass, result: RunResult, { site, tell }: TrialRun): boolean {
  for (const { target, verdict, reason, notes } of result.outcomes) {
    if (verdict !== 'skip') tell({ type: 'applied', applied: { pass, target, verdict, reason } });
    if (pass === 'first') for (const note of notes) tell({ type: 'note', note: `${target}: ${note}` });
  }
  for (const problem of problemsOf(pass, result, site)) tell({ type: 'problem', problem });
  return result.exitCode === 0;
}

async function applyTwice(trial: Trial, run: TrialRun): Promise<boolean> {
  for (const formula of trial.requires) {
    const result = await applyFormula({ formula, lastPass: [], targets: [] }, run, 'required');
    if (!report('required', result, run)) return false;
  }
  for (const pass of ['first', 'second'] as const) {
    if (!report(pass, await applyFormula(trial, run, pass), run)) return false;
  }
  return true;
}

/** Runs a trial on this dom0, which must be a throw-away sandbox's. */
export async function tryHere(job: TrialJob, site: Site, tell: TrialListener): Promise<void> {
  const { expectations } = job.trial;
  try {
    const run = runFor(job, site, tell);
    if (await applyTwice(job.trial, run)) await checkExpectations(expectations, run);
    else if (expectations.length > 0) tell({ type: 'note', note: 'the expectations were not checked' });
  } catch (error) {
    tell({ type: 'problem', problem: { kind: 'error', message: describeError(error) } });
  }
  tell({ type: 'end' });
}
