import { printable, printableLine } from '../base/diagnostics/printable.ts';
import type { StateSummary } from '../engine/context/events.ts';
import type { Row } from './board.ts';
import type { Paint } from './colour.ts';
import { formatDuration } from './duration.ts';
import { colourOf } from './output/highstate.ts';
import { nestedLines } from './output/nested.ts';
import { stateResults } from './output/state-results.ts';

const COMMENT_LINES = 200;

function stateLines(state: StateSummary, paint: Paint): string[] {
  const word = state.result === false ? 'failed' : state.result === null ? 'pending' : state.changed ? 'changed' : 'ok';
  const heading = printableLine(`${word.padEnd(8)}${state.id} (${state.fn}) ${formatDuration(state.durationMs)}`);
  const comment = word === 'ok' ? [] : printable(state.comment).trim().split('\n', COMMENT_LINES);
  return [paint(colourOf(state), heading), ...comment.map((line) => `        ${line}`)];
}

/** A target's states for the live view, and what the running one prints. Their diffs arrive with its result. */
export function stateList({ outcome, states, activity, output }: Row, paint: Paint): string[] {
  const running =
    output.length > 0 ? [paint('cyan', `running ${activity}`), ...output.map((line) => `        ${line}`)] : [];
  if (!outcome) return [...states.flatMap((state) => stateLines(state, paint)), ...running];
  const results = stateResults(outcome.value);
  if (!results) return nestedLines(outcome.value, 0, paint);
  return results.flatMap((state) => [
    ...stateLines(state, paint),
    ...(state.changed ? nestedLines(state.changes, 8, paint) : []),
  ]);
}
