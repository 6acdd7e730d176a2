import { formatDiagnostic } from '../../base/diagnostics/format.ts';
import { firstFew } from '../../base/diagnostics/wording.ts';
import { FAILED_REQUISITE } from '../context/state-report.ts';
import { isListening, type Requisite, type StateNode } from './requisites.ts';
import { failure, succeeded, triggers, type ChunkResult } from './result.ts';
import type { ScheduledState } from './schedule.ts';

const MAX_FAILURES_NAMED = 20;

/** The results so far. */
export interface ResultsSoFar {
  readonly real: Map<StateNode, ChunkResult>;
  readonly trial: Map<StateNode, ChunkResult>;
}

interface RequisiteResult extends ChunkResult {
  readonly node: StateNode;
}

const hasFailed = ({ result }: ChunkResult): boolean => result === false;
const ranWell = (target: ChunkResult): boolean => !hasFailed(target) && target.skipped !== 'requisite';
const changedWell = (target: ChunkResult): boolean => !hasFailed(target) && triggers(target);

function targetsOf(node: StateNode, progress: ResultsSoFar, ...requisites: Requisite[]): RequisiteResult[] {
  const targets: RequisiteResult[] = [];
  requisites.forEach((requisite) =>
    node.targets[requisite]?.forEach((target) => {
      // A trial may need a state that has only been tried so far.
      const ended = (requisite === 'prereq' ? undefined : progress.real.get(target)) ?? progress.trial.get(target);
      if (ended) targets.push({ node: target, ...ended });
    }),
  );
  return targets;
}

function failedRequisites(targets: readonly RequisiteResult[]): ChunkResult {
  const names = [...new Set(targets.map(({ node: { chunk } }) => (chunk.sls ? `${chunk.sls}.${chunk.id}` : chunk.id)))];
  return failure(`${FAILED_REQUISITE}: ${firstFew(names, MAX_FAILURES_NAMED)}`);
}

const notRun = (why: string): ChunkResult => ({
  ...succeeded(`State was not run because ${why}`),
  skipped: 'requisite',
});

/** The result of a state that its requisites keep from running, or nothing if it may run. */
export function heldBack({ node, cycle }: ScheduledState, progress: ResultsSoFar): ChunkResult | undefined {
  const missing = node.missing.filter(({ requisite }) => !isListening(requisite));
  if (missing.length > 0) {
    return failure(['The following requisites were not found:', ...missing.map(formatDiagnostic)].join('\n'));
  }
  if (cycle) return failure(`Recursive requisite found\n${formatDiagnostic(cycle)}`);
  if (Object.keys(node.targets).length === 0) return undefined;

  const of = (...requisites: Requisite[]): RequisiteResult[] => targetsOf(node, progress, ...requisites);
  const unlessOne = (good: (target: RequisiteResult) => boolean, targets: RequisiteResult[]): RequisiteResult[] =>
    targets.some(good) ? [] : targets;
  const failures = [
    ...of('require', 'watch', 'prereq', 'onchanges', 'prerequired'),
    ...unlessOne(ranWell, of('require_any')),
    ...unlessOne(ranWell, of('watch_any')),
    ...unlessOne(changedWell, of('onchanges_any')),
  ].filter(hasFailed);
  if (failures.length > 0) return failedRequisites(failures);

  const none = (targets: RequisiteResult[], test: (target: RequisiteResult) => boolean): boolean =>
    targets.length > 0 && !targets.some(test);
  // In a dry run, a state that is still to change may yet fail.
  const mayHaveFailed = ({ result }: RequisiteResult): boolean => result !== true;
  if (none(of('prereq'), ({ result, minor }) => result === null && !minor)) return succeeded('No changes detected');
  if (
    none(of('onfail'), mayHaveFailed) ||
    none(of('onfail_any'), mayHaveFailed) ||
    !of('onfail_all').every(mayHaveFailed)
  ) {
    return notRun('onfail req did not change');
  }
  if (none(of('onchanges', 'onchanges_any'), changedWell)) return notRun('none of the onchanges reqs changed');
  return undefined;
}

/** The watched states that changed, each as `module: ID`. */
export function changedWatches(node: StateNode, progress: ResultsSoFar): string[] {
  const changed = targetsOf(node, progress, 'watch', 'watch_any').filter(changedWell);
  return changed.map(({ node: { chunk } }) => `${chunk.state}: ${chunk.id}`);
}
