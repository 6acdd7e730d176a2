import { pathToFileURL } from 'node:url';
import { describeError } from '../base/diagnostics/format.ts';
import { printable } from '../base/diagnostics/printable.ts';
import { installedPath } from '../base/installed.ts';
import { Board, type Row } from './board.ts';
import { plainReport } from './plain-report.ts';
import { outputOf, passOnMessage, type Report, type ReportOptions } from './report.ts';
import { Segmenter } from './segmenter.ts';
import { stateList } from './state-list.ts';
import { summaryOf } from './summary.ts';
import type * as View from './view/main.tsx';

/** Where it sees these as it loads, Ink neither draws nor colours, or starts its debugger. */
const HIDDEN_FROM_INK = ['CI', 'CONTINUOUS_INTEGRATION', 'DEV'];

/** Ink and React take longer to load than a whole run in dom0, so they are a program of their own. */
async function loadView(): Promise<typeof View> {
  const hidden = Object.entries(process.env).filter(([name]) => HIDDEN_FROM_INK.includes(name));
  for (const [name] of hidden) delete process.env[name];
  const original = { Segmenter: Intl.Segmenter };
  Object.assign(Intl, { Segmenter });
  try {
    return (await import(pathToFileURL(installedPath('view.mjs')).href)) as typeof View;
  } finally {
    Object.assign(Intl, original);
    Object.assign(process.env, Object.fromEntries(hidden));
  }
}

/** The live view while the run lasts, then a plain summary. */
export async function liveReport(options: ReportOptions): Promise<Report> {
  const { messages, output, title, stop, kill, interrupt } = options;
  const board = new Board();
  const held: string[] = [];
  const write = messages.write;
  const details = (row: Row): string[] => stateList(row, output.paint);
  const props = { title, board, details, colour: output.colour, stop, kill, interrupt };
  const tell = (error: unknown): void =>
    messages.warn({ message: `the live view failed, and the run goes on without it: ${describeError(error)}` });
  let closeView: () => void;
  try {
    closeView = (await loadView()).showView(props, (error) => {
      messages.write = write;
      held.splice(0).forEach(write);
      tell(error);
    });
  } catch (error) {
    tell(error);
    return plainReport(options);
  }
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
