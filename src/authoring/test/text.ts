import { formatLocation } from '../../base/diagnostics/format.ts';
import { counted } from '../../base/diagnostics/wording.ts';
import type { Applied, Pass, Problem, TrialEvent } from './events.ts';
import type { TrialResult } from './run-trial.ts';

const PASS_WORDS: Readonly<Record<Pass, string>> = { required: 'required', first: 'first run', second: 'second run' };
const MARGIN = 12;

const row = (label: string, text: string): string =>
  `  ${label.padEnd(MARGIN)}${text.replaceAll('\n', `\n${' '.repeat(MARGIN + 4)}`)}\n`;

export const titleOf = (formula: string, variant: string | null | undefined): string =>
  variant ? `${formula} (${variant})` : formula;

function appliedRow({ pass, target, verdict, reason = '' }: Applied): string {
  // The states that failed get rows of their own.
  const tally = verdict === 'ok' ? reason : /^\d+ of \d+ \w+ failed/.exec(reason)?.[0];
  return row(PASS_WORDS[pass], `${target}: ${tally ?? 'did not succeed'}`);
}

function problemRow({ kind, target, location, message, wanted, found, detail }: Problem): string {
  const lines = [
    [location && formatLocation(location), target, message].filter(Boolean).join(': '),
    wanted && `wanted: ${wanted}`,
    found && `found:  ${found}`,
    detail,
  ];
  return row(kind === 'not-run' ? 'NOT RUN' : 'FAILED', lines.filter(Boolean).join('\n'));
}

/** Empty for an event that has no row. */
export function eventText(event: TrialEvent): string {
  if (event.type === 'applied') return appliedRow(event.applied);
  if (event.type === 'problem') return problemRow(event.problem);
  return event.type === 'note' ? row('note', event.note) : '';
}

/** What follows a trial's verdict. */
export function reasonOf({ verdict, problems, expectations: { met, total } }: TrialResult): string {
  const count = (kind: Problem['kind'], what: string): string[] => {
    const { length } = problems.filter((problem) => problem.kind === kind);
    return length > 0 ? [`${length} ${what}`] : [];
  };
  return [
    ...(verdict === 'pass' ? ['no change the second time'] : []),
    ...count('error', 'in error'),
    ...count('failed', 'failed'),
    ...count('changed', 'changed the second time'),
    ...count('not-run', 'not run'),
    ...(total > 0 ? [`${met} of ${counted(total, 'expectation')} met`] : []),
  ].join(', ');
}

/** `planned` counts the trials that an interrupt kept from starting, too. */
export function summaryOf(results: readonly TrialResult[], planned: number): string {
  const having = (verdict: TrialResult['verdict'], what: string): string[] => {
    const titles = results
      .filter((result) => result.verdict === verdict)
      .map((one) => titleOf(one.formula, one.variant));
    return titles.length > 0 ? [`${what}: ${titles.join(', ')}.`] : [];
  };
  const passed = results.filter(({ verdict }) => verdict === 'pass').length;
  return [`${passed} of ${planned} passed.`, ...having('fail', 'Failed'), ...having('incomplete', 'Incomplete')].join(
    ' ',
  );
}
