import { describeError } from '../../base/diagnostics/format.ts';
import { firstFew } from '../../base/diagnostics/wording.ts';
import { isQubesdError } from '../../qubesd/client.ts';
import { PRIVATE_VOLUME } from '../../system/files/private-volume.ts';
import { DOM0 } from '../run/events.ts';
import { withQubeLock } from '../run/qube-lock.ts';
import type { Run } from '../run/run.ts';
import type { PastRun, RecordedState } from './entries.ts';
import type { HistoryStore } from './store.ts';
import { describeStep, examine, stepsOf, type Finding, type UndoStep } from './undo-steps.ts';

const STATES_NAMED = 8;
/** All that these do goes through qubesd, and is recorded call by call. */
const RECORDED_STATE = /^qvm\.(absent|clone|devices|features|firewall|prefs|present|service|tags|vm)$/;
const IN_USE = 'another qube or a global setting refers to it';

export interface UndoLine {
  readonly qube: string;
  readonly what: string;
  readonly outcome: 'possible' | 'done' | 'kept' | 'refused' | 'irreversible';
  readonly why?: string;
}

/** What the run changed that no step takes back. */
export function irreversibleOf(past: PastRun): UndoLine[] {
  const qubesWith = (...types: Parameters<PastRun['all']>): Set<string> =>
    new Set(past.all(...types).flatMap((entry) => ('qube' in entry ? entry.qube : [])));
  const [reverted, created] = [qubesWith('root', 'rolled-back'), qubesWith('created')];
  const stays = (target: string, { fn, paths, changed }: RecordedState): boolean => {
    if (target === DOM0) return changed && !RECORDED_STATE.test(fn);
    return (
      changed && !created.has(target) && (!reverted.has(target) || paths.some((path) => PRIVATE_VOLUME.test(path)))
    );
  };
  const states = past.all('target').flatMap(({ target, states }) => {
    const ids = states.filter((state) => stays(target, state)).map(({ id }) => id);
    const where = reverted.has(target) ? ' on its private volume' : '';
    return ids.length > 0
      ? { qube: target, what: `what these states changed${where}: ${firstFew(ids, STATES_NAMED)}` }
      : [];
  });
  const cutOff = past.unfinished.filter((qube) => !reverted.has(qube));
  const all = [
    ...past.all('irreversible'),
    ...states,
    ...cutOff.map((qube) => ({ qube, what: 'whatever it was given before the run was cut off' })),
  ];
  const lines = all.map(({ qube, what }): UndoLine => ({ qube, what, outcome: 'irreversible' }));
  return [...new Map(lines.map((line) => [`${line.qube} ${line.what}`, line])).values()];
}

/** A run that was cut off counts only if it is known to have changed something, and so does one that was rolled back. */
export function lastChangingRun(store: HistoryStore): PastRun | undefined {
  for (const past of store.runs()) {
    const lasting = irreversibleOf(past).filter(({ qube }) => !past.unfinished.includes(qube));
    if (lasting.length + stepsOf(past).length > 0) return past;
  }
  return undefined;
}

export function stepsLeft(past: PastRun): UndoStep[] {
  const undone = new Set(past.all('undone').map(({ step }) => step));
  return stepsOf(past).filter(({ number }) => !undone.has(number));
}

function lineOf(step: UndoStep, outcome: UndoLine['outcome'], why?: string): UndoLine {
  return { qube: step.entry.qube, what: describeStep(step), outcome, why };
}

const foundLine = (step: UndoStep, finding: Finding): UndoLine[] =>
  finding.kind === 'needless' ? [] : [lineOf(step, finding.kind, 'why' in finding ? finding.why : undefined)];

/** What an undo would do now. */
export async function planUndo(run: Run, past: PastRun): Promise<UndoLine[]> {
  const lines: UndoLine[] = [];
  for (const step of stepsLeft(past)) lines.push(...foundLine(step, await examine(run, past, step)));
  return lines;
}

/** The step is examined again, as the user may have taken long to answer. */
async function take(run: Run, past: PastRun, step: UndoStep): Promise<UndoLine[]> {
  try {
    if (run.options.stop.aborted) return [lineOf(step, 'refused', 'interrupted')];
    return await withQubeLock(run, step.entry.qube, async () => {
      const finding = await examine(run, past, step);
      if ('why' in finding) return foundLine(step, finding);
      if (finding.kind === 'possible') await finding.act();
      run.history.attempt((store) => store.append(past.id, { type: 'undone', step: step.number, at: Date.now() }));
      return finding.kind === 'possible' ? [lineOf(step, 'done')] : [];
    });
  } catch (error) {
    const isNeeded = step.entry.type === 'created' && isQubesdError(error, 'QubesVMInUseError');
    return [isNeeded ? lineOf(step, 'kept', IN_USE) : lineOf(step, 'refused', describeError(error).split('\n')[0])];
  }
}

/** Takes every step that can be taken. Each is noted as it is done, so an undo that was cut off can be run again. */
export async function undo(run: Run, past: PastRun): Promise<UndoLine[]> {
  const lines = new Map<UndoStep, UndoLine[]>();
  // The qubes that a run made may refer to each other in any order.
  for (let steps = stepsLeft(past), tried = Infinity; steps.length < tried;) {
    tried = steps.length;
    for (const step of steps) lines.set(step, await take(run, past, step));
    steps = steps.filter((step) => lines.get(step)![0]?.why === IN_USE);
  }
  return [...lines.values()].flat();
}
