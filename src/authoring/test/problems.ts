import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import { reportedStates, type ReportedState } from '../../dom0/report/reported-states.ts';
import { HELD_BACK } from '../../dom0/report/verdict.ts';
import type { RunResult, TargetOutcome } from '../../dom0/run/events.ts';
import { FAILED_REQUISITE } from '../../engine/context/state-report.ts';
import type { Site } from '../../engine/context/site.ts';
import type { Pass, Problem } from './events.ts';

export const MAX_DETAIL_LINES = 20;

const FAILED_IN: Readonly<Record<Pass, string>> = {
  required: 'failed in a required formula',
  first: 'failed',
  second: 'failed the second time',
};

function changeLines(changes: Value): string[] {
  if (!(changes instanceof PyDict)) return str(changes).trimEnd().split('\n');
  return [...changes].flatMap(([key, value]) => {
    if (key === 'pid' || value === '') return [];
    const lines = changeLines(value);
    const isShort = lines.length === 1 && !(value instanceof PyDict);
    return isShort ? [`${str(key)}: ${lines[0]}`] : [`${str(key)}:`, ...lines.map((line) => `  ${line}`)];
  });
}

function detailOf({ comment, changes }: ReportedState): string {
  const lines = [...comment.split('\n'), ...changeLines(changes)].filter((line) => line.trim() !== '');
  return [...lines.slice(0, MAX_DETAIL_LINES), ...(lines.length > MAX_DETAIL_LINES ? ['...'] : [])].join('\n');
}

function problemsIn(
  pass: Pass,
  { target, verdict, reason = 'it failed', value }: TargetOutcome,
  { whyNoCommands }: Site,
): Problem[] {
  const needsRoot = (text: string): boolean => whyNoCommands !== undefined && text.includes(whyNoCommands);
  const states = reportedStates(value) ?? [];
  const about = (state: ReportedState, kind: Problem['kind'], what: string): Problem => {
    const name = state.name === state.id ? '' : `, ${state.name}`;
    return {
      kind,
      target,
      state: state.id,
      message: `${state.id} (${state.fn}${name}) ${what}`,
      detail: detailOf(state),
    };
  };
  const failed = states.filter(({ result }) => result !== true);
  // A state that only follows a failure says nothing new.
  const causes = failed.filter(({ comment }) => !comment.startsWith(FAILED_REQUISITE));
  const problems = [
    ...(causes.length > 0 ? causes : failed).map((state) => {
      if (needsRoot(state.comment)) return { ...about(state, 'not-run', 'needs root'), detail: undefined };
      return about(state, 'failed', state.result === null ? 'was only tried, and not applied' : FAILED_IN[pass]);
    }),
    ...states
      .filter(({ result, changed }) => pass === 'second' && result === true && changed)
      .map((state) => about(state, 'changed', 'changed again the second time')),
  ];
  if (verdict !== 'error' || failed.length > 0) return problems;
  if (reason.startsWith(HELD_BACK)) return [{ kind: 'not-run', target, message: reason }];
  const text = (Array.isArray(value) ? value.map(str) : []).join('\n');
  const kind = needsRoot(text) ? 'not-run' : 'error';
  return [
    ...problems,
    { kind, target, ...(text.includes(reason) ? { message: text } : { message: reason, detail: text }) },
  ];
}

/** Every failure of a pass, and every change where it is the second. */
export function problemsOf(pass: Pass, { outcomes, errors }: RunResult, site: Site): Problem[] {
  const problems = outcomes.flatMap((outcome) => problemsIn(pass, outcome, site));
  // After a target has failed, the run's own errors tell what was left out because of it.
  const kind = outcomes.some(({ verdict }) => verdict === 'error') ? 'not-run' : 'error';
  return [...problems, ...errors.map((message): Problem => ({ kind, message }))];
}
