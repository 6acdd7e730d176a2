import { printable, printableLine } from '../diagnostics/printable.ts';
import { failureIn } from '../diagnostics/sections.ts';
import type { TargetOutcome } from '../fleet/run.ts';
import { PyDict } from '../render/python/dict.ts';
import type { Colour, Paint } from './colour.ts';
import { errorMessages } from './output/format.ts';
import { stateResults } from './output/state-results.ts';

const COLOURS: Readonly<Record<TargetOutcome['verdict'], Colour>> = { ok: 'green', skip: 'dim', error: 'red' };
const FAILURES_SHOWN = 10;
const LINES_SHOWN = 12;

/** The one line that a qube ends with. */
export function verdictLine({ target, verdict, reason }: TargetOutcome, paint: Paint): string {
  const why = reason ?? (verdict === 'ok' ? undefined : 'no reason given');
  return `${target}: ${paint(COLOURS[verdict], verdict.toUpperCase())}${why ? ` (${printableLine(why)})` : ''}`;
}

/** The same in qubesctl's words, which scripts match. */
export function qubesctlLine({ target, verdict, reason, exitCode, logFile }: TargetOutcome): string {
  if (verdict === 'ok') return `${target}: OK`;
  if (verdict === 'skip' && exitCode === 0) return `${target}: SKIP (nothing to do)`;
  const why = logFile ? `exit code ${exitCode}, details in ${logFile}` : `exception ${printableLine(reason ?? '')}`;
  return `${target}: ERROR (${why})`;
}

function shortened(text: string): string {
  const lines = text.trim().split('\n');
  if (lines.length <= LINES_SHOWN) return lines.join('\n');
  return [...lines.slice(0, 2), '...', ...lines.slice(3 - LINES_SHOWN)].join('\n');
}

/** Why a target failed: its error messages, or each failed state with its comment. */
export function causesOf({ value, verdict, reason }: TargetOutcome): string[] {
  const messages = errorMessages(value, verdict === 'error');
  if (messages) return messages.filter((message) => message !== reason).map(printable);
  const failures = (stateResults(value) ?? []).filter((state) => state.result === false);
  const causes = failures.slice(0, FAILURES_SHOWN).map(({ id, fn, comment, changes }) => {
    const stderr = changes instanceof PyDict ? changes.get('stderr') : undefined;
    const text = shortened(typeof stderr === 'string' && stderr ? `${comment}\n${stderr}` : failureIn(comment));
    return printable(`${printableLine(id)} (${fn}): ${text.replaceAll('\n', '\n  ')}`);
  });
  const more = failures.length - causes.length;
  return more > 0 ? [...causes, `and ${more} more`] : causes;
}
