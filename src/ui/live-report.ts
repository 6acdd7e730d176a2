import { readFileSync } from 'node:fs';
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

const LATE_VIEW_MS = 2000;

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

/** Reading keys from there, as under `timeout` or after `&`, would have the kernel stop the run. */
function isInBackground(): boolean {
  const [, , group, , , foreground] = readFileSync('/proc/self/stat', 'utf8').split(') ').at(-1)!.split(' ');
  return Number(foreground) > 0 && foreground !== group;
}

/** Shows the board, and holds warnings back meanwhile. Resolves to the way to close it, unless it could not open. */
async function openView(
  options: ReportOptions,
  board: Board,
  isWanted = (): boolean => true,
): Promise<(() => void) | undefined> {
  const { messages, output, title, stop, kill, interrupt } = options;
  const [held, write] = [[] as string[], messages.write];
  const details = (row: Row): string[] => stateList(row, output.paint);
  const props = { title, board, details, colour: output.colour, stop, kill, interrupt };
  function release(): void {
    messages.write = write;
    held.splice(0).forEach(write);
  }
  function fail(error: unknown): undefined {
    release();
    messages.warn({ message: `the live view failed, and the run goes on without it: ${describeError(error)}` });
  }
  try {
    const { showView } = await loadView();
    if (!isWanted() || isInBackground()) return undefined;
    if (process.stderr.isTTY) messages.write = (text) => void held.push(text);
    const close = showView(props, fail);
    return () => (close(), release());
  } catch (error) {
    return fail(error);
  }
}

const boardFor = ({ output }: ReportOptions): Board => new Board(Number(output.settings.get('qctl_max_concurrency')));

/** The live view while the run lasts, then a plain summary. */
export async function liveReport(options: ReportOptions): Promise<Report> {
  const { messages, output } = options;
  const board = boardFor(options);
  const close = await openView(options, board);
  if (!close) return plainReport(options);
  return {
    onEvent(event) {
      board.take(event);
      passOnMessage(event, messages);
    },
    finish({ outcomes, errors }) {
      close();
      for (const outcome of outcomes) process.stdout.write(outputOf(outcome, options));
      process.stdout.write(summaryOf(outcomes, Date.now() - board.startedAt, output.paint));
      for (const error of errors) messages.write(`${printable(error)}\n`);
    },
    abandon: close,
  };
}

/** For dom0 alone: the plain report, and the live view for as long as a slow run would otherwise be silent. */
export function lateReport(options: ReportOptions): Report {
  const [board, plain] = [boardFor(options), plainReport(options)];
  let isOver = false;
  let close: (() => void) | undefined;
  const show = async (): Promise<unknown> => (close = await openView(options, board, () => !isOver));
  const timer = setTimeout(() => void show(), LATE_VIEW_MS).unref();
  function end(): void {
    isOver = true;
    clearTimeout(timer);
    close?.();
  }
  return {
    onEvent(event) {
      board.take(event);
      if (event.type === 'done') end();
      plain.onEvent(event);
    },
    finish: (result) => (end(), plain.finish(result)),
    abandon: (error) => (end(), plain.abandon(error)),
  };
}
