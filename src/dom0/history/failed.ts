import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { Inventory } from '../plan/inventory.ts';
import { existingTargets } from '../plan/select.ts';
import { DOM0, FAILED, type Selection } from '../run/events.ts';
import type { Run } from '../run/run.ts';
import type { PastRun } from './entries.ts';

/** The qubes that failed, were held back or were not reached, as far as they still exist. */
async function failedIn(past: PastRun, inventory: Inventory): Promise<string[]> {
  const { selection } = past.begun;
  const outcomes = past.all('target').filter(({ target }) => target !== DOM0);
  const failed = outcomes
    .filter(({ verdict, unreached }) => verdict === 'error' || unreached)
    .map(({ target }) => target);
  const hasChosen =
    past.all('queued').some(({ target }) => target !== DOM0) || outcomes.some(({ verdict }) => verdict === 'skip');
  // A run that ended before it chose its qubes has reached none of those that it was for.
  const unchosen =
    selection && !hasChosen && past.ended?.exitCode !== 0 ? await existingTargets(inventory, selection) : [];
  return [...new Set([...failed, ...past.unfinished, ...unchosen])].filter(
    (name) => name !== DOM0 && inventory.qubes.has(name),
  );
}

/** The selection with `@failed` replaced by the names that it stands for. */
export async function withFailedNamed(run: Run, selection: Selection): Promise<Selection> {
  const [past] = run.history.store.runs();
  if (!past) throw new QctlError(`${FAILED} stands for the qubes that failed in the last run, and no run is recorded`);
  const names = await failedIn(past, await Inventory.read(run.admin));
  if (names.length === 0) run.warn(`${FAILED} selects no qube, as none failed in the last run`);
  const named = (words?: readonly string[]): string[] | undefined =>
    words?.flatMap((word) => (word === FAILED ? names : word));
  return { ...selection, targets: named(selection.targets), exclude: named(selection.exclude) };
}
