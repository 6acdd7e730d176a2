import type { PastRun } from '../../dom0/history/entries.ts';
import { irreversibleOf, lastChangingRun, planUndo, undo, type UndoLine } from '../../dom0/history/undo.ts';
import { Run } from '../../dom0/run/run.ts';
import { commandText } from '../../ui/command-text.ts';
import { undoLines } from '../../ui/history.ts';
import { passOnMessage } from '../../ui/report.ts';
import { askYesOrNo } from '../ask.ts';
import { UsageError, type CommandLine } from '../command-line.ts';
import { catchInterrupts } from '../interrupts.ts';
import { pastRunFor, printJson, printLines } from '../past-run.ts';
import { setUp } from '../set-up.ts';

export { errorDocument } from './history.ts';

const has = (lines: readonly UndoLine[], wanted: UndoLine['outcome']): boolean =>
  lines.some(({ outcome }) => outcome === wanted);

/** What came of an undo, in a last line, and its exit status. */
function conclusion(past: PastRun, lines: readonly UndoLine[]): [string, number] {
  if (has(lines, 'possible')) return ['Nothing was changed. Add --yes to put it back.', 1];
  if (has(lines, 'refused'))
    return [`Run ${past.id} was ${has(lines, 'done') ? 'undone only in part' : 'not undone'}.`, 1];
  const isPartial = has(lines, 'kept') || has(lines, 'irreversible');
  if (has(lines, 'done')) return [`Run ${past.id} was undone${isPartial ? ', as far as it can be' : ''}.`, 0];
  const hint = "To go further back, name a run: 'qctl undo ID'.";
  if (past.all('undone').length > 0) return [`Run ${past.id} has been undone already. ${hint}`, 0];
  return [`There is nothing to put back of run ${past.id}. ${hint}`, Number(isPartial)];
}

async function undoRun(run: Run, past: PastRun, line: CommandLine, asJson: boolean): Promise<number> {
  const say = asJson ? () => undefined : printLines;
  const lasting = irreversibleOf(past);
  say([`Run ${past.id}: ${commandText(past.command)}`]);
  let lines = line.has('yes') ? await undo(run, past) : await planUndo(run, past);
  say(undoLines([...lines, ...lasting]));
  const mayAsk = !asJson && process.stdin.isTTY && process.stderr.isTTY;
  if (has(lines, 'possible') && mayAsk && (await askYesOrNo('Put it back?'))) {
    lines = await undo(run, past);
    say(undoLines(lines));
  }
  const [last, status] = conclusion(past, [...lines, ...lasting]);
  say([last]);
  if (asJson) printJson({ run: past.id, steps: [...lines, ...lasting] });
  return status;
}

export async function run(line: CommandLine): Promise<number> {
  const [which, stray] = [...line.words.slice(1), ...line.tail];
  if (stray !== undefined || which?.includes('='))
    throw new UsageError(`undo does not take '${stray ?? which}'`, 'Without --yes, it only shows what it would do.');
  const asJson = line.choice('out', ['json', 'txt']) === 'json';
  const { site, settings, messages } = setUp(line);
  const { stop, kill, release } = catchInterrupts();
  try {
    return await Run.with(
      { site, settings, stop, kill, onEvent: (event) => passOnMessage(event, messages) },
      async (run) => {
        await run.tidy();
        const { store } = run.history;
        const past = which === undefined || which === 'last' ? lastChangingRun(store) : pastRunFor(store, which);
        if (past) return undoRun(run, past, line, asJson);
        if (asJson) printJson({ run: null, steps: [] });
        else printLines(['No recorded run has changed anything, so there is nothing to undo.']);
        return 0;
      },
    );
  } finally {
    release();
  }
}
