import { pathToFileURL } from 'node:url';
import { installedPath } from '../bundle/installed.ts';
import { printable } from '../diagnostics/printable.ts';
import { Board, type Row } from './board.ts';
import { outputOf, passOnMessage, type Report, type ReportOptions } from './report.ts';
import { stateList } from './state-list.ts';
import { summaryOf } from './summary.ts';
import type * as View from './view/main.tsx';

/** Ink and React take longer to load than a whole run in dom0, so they are a program of their own. */
async function loadView(): Promise<typeof View> {
  // Ink neither draws nor colours where it sees CI as it loads, but qctl has already seen that there is a terminal.
  const hidden = Object.entries(process.env).filter(([name]) => name === 'CI' || name === 'CONTINUOUS_INTEGRATION');
  for (const [name] of hidden) delete process.env[name];
  const view = (await import(pathToFileURL(installedPath('view.mjs')).href)) as typeof View;
  Object.assign(process.env, Object.fromEntries(hidden));
  return view;
}

/** The live view while the run lasts, then a plain summary. */
export async function liveReport(options: ReportOptions): Promise<Report> {
  const { messages, output, title, stop, kill, interrupt } = options;
  const board = new Board();
  const held: string[] = [];
  const write = messages.write;
  const { showView } = await loadView();
  const details = (row: Row): string[] => stateList(row, output.paint);
  const closeView = showView({ title, board, details, colour: output.colour, stop, kill, interrupt });
  if (process.stderr.isTTY) messages.write = (text) => void held.push(text);

  const close = (): void => {
    closeView();
    messages.write = write;
  };
  return {
    onEvent(event) {
      board.take(event);
      passOnMessage(event, messages);
    },
    finish({ outcomes, errors }) {
      close();
      for (const outcome of outcomes) process.stdout.write(outputOf(outcome, options));
      held.forEach(write);
      process.stdout.write(summaryOf(outcomes, Date.now() - board.startedAt, output.paint));
      for (const error of errors) write(`${printable(error)}\n`);
    },
    abandon() {
      close();
      held.forEach(write);
    },
  };
}
