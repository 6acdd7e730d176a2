import { planRestarts, restartServices, type Restart } from '../dom0/power/restart-services.ts';
import { reportedStates } from '../dom0/report/reported-states.ts';
import { INTERRUPTED } from '../dom0/report/result.ts';
import { isDryRun } from '../dom0/run/calls.ts';
import type { RunResult } from '../dom0/run/events.ts';
import type { Call } from '../engine/context/call.ts';
import { askYesOrNo, canAsk } from './ask.ts';
import type { CommandLine } from './command-line.ts';
import { withPlainRun } from './plain-run.ts';
import type { Setup } from './set-up.ts';

/** What a restart may cost the user, beyond what they have agreed to. */
function risksOf({ mayHoldKeyboard, runningTemplates }: Restart, agreed: readonly Restart[]): string[] {
  const templates = runningTemplates.filter((name) => !agreed.some((each) => each.runningTemplates.includes(name)));
  return [
    ...(mayHoldKeyboard ? ['it may hold your keyboard, which is lost until it runs again'] : []),
    ...templates.map((name) => `its template ${name} must restart first, which ends whatever you have open there`),
  ];
}

/** Restarts the service qubes after a run of this call. Resolves to the exit status of that. */
export function applyToSys(line: CommandLine, setup: Setup, call: Call, result: RunResult): Promise<number> {
  const { messages, settings } = setup;
  const states = result.outcomes.flatMap(({ value }) => reportedStates(value) ?? []);
  return withPlainRun(setup, async (run) => {
    const planned = await planRestarts(run, call, result.outcomes);
    if (isDryRun(call, settings) || states.some(({ result }) => result === null)) {
      for (const { name } of planned) messages.notice(`${name} would be restarted`);
      return 0;
    }
    const [agreed, faults] = [[] as Restart[], [] as string[]];
    for (const restart of planned) {
      const [name, risks] = [restart.name, risksOf(restart, agreed).join(', and ')];
      if (!risks || line.has('yes')) agreed.push(restart);
      else if (!canAsk()) faults.push(`${name} was not restarted: ${risks}. Add --yes, or use a terminal.`);
      else {
        const answer = await askYesOrNo(`${name}: ${risks}. Restart it?`);
        if (answer === undefined) return INTERRUPTED;
        if (answer) agreed.push(restart);
        else messages.notice(`${name} still runs on its old template`);
      }
    }
    faults.push(...(await restartServices(run, agreed, (name) => messages.notice(`restarted ${name}`))));
    for (const fault of faults) messages.log('error', fault);
    return run.options.stop.aborted ? INTERRUPTED : Number(faults.length > 0);
  });
}
