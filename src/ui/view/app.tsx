import { Box, useInput, useStdin, type Key } from 'ink';
import { useMemo, useState, type ReactNode } from 'react';
import { LONGEST_LINE, type Board, type Row } from '../board.ts';
import { formatDuration } from '../duration.ts';
import { Colourful, isBusy, Line, Tint } from './look.tsx';
import { gridColumns, Overview, QubeLine } from './overview.tsx';
import { terminalSize } from './screen.ts';

export interface ViewProps {
  readonly title: string;
  readonly board: Board;
  /** A qube's states and diffs, as lines. */
  readonly details: (row: Row) => string[];
  readonly colour: boolean;
  readonly stop: AbortSignal;
  readonly kill: AbortSignal;
  readonly interrupt: () => void;
}

/** The heading, the footer, and the line that the cursor rests on. */
const FRAME_LINES = 3;
const CTRL_C = '\x03';

const clamp = (value: number, most: number): number => Math.max(0, Math.min(value, most));

function tally(board: Board): string {
  const { rows, startedAt } = board;
  const count = (status: Row['status']): number => rows.filter((row) => row.status === status).length;
  const counts = {
    running: rows.filter(isBusy).length,
    waiting: count('waiting'),
    OK: count('ok'),
    skipped: count('skip'),
    failed: count('error'),
  };
  const words = Object.entries(counts).flatMap(([word, number]) => (number > 0 ? [`${number} ${word}`] : []));
  const left = board.msLeft();
  return `${formatDuration(Date.now() - startedAt)}  ${words.join(', ')}${left ? `; about ${formatDuration(left)} left` : ''}`;
}

function footer({ stop, kill }: ViewProps, isOpen: boolean): string {
  if (kill.aborted) return 'Stopping now, and cleaning up.';
  if (stop.aborted) return 'Stopping once the running states end. Ctrl-C again stops now.';
  return isOpen
    ? '↑↓ scroll  Esc back  Ctrl-C stop'
    : '↑↓ select  Enter states and diffs  Ctrl-C stop   ~ changed  ! failed';
}

function stepOf(key: Key, line: number, page: number): number {
  return key.downArrow ? line : key.upArrow ? -line : key.pageDown ? page * line : key.pageUp ? -page * line : 0;
}

export function App(props: ViewProps): ReactNode {
  const { board, title, details, interrupt } = props;
  const { rows } = board;
  const { columns: width, rows: lines } = terminalSize();
  const height = Math.max(1, lines - FRAME_LINES);
  const [cursor, setCursor] = useState(0);
  const [scroll, setScroll] = useState<number>();
  const open = scroll === undefined ? undefined : rows[cursor];
  const text = useMemo(() => (open ? details(open) : []), [open, open?.states.length, open?.outcome, open?.output]);
  // A scroll past the end follows what a running qube adds.
  const end = Math.max(0, text.length - height + 1);
  const top = Math.min(scroll ?? 0, end);

  useInput(
    (input, key) => {
      // Keys that are typed in quick succession arrive as one input.
      for (const typed of key.ctrl && input === 'c' ? CTRL_C : input) if (typed === CTRL_C) interrupt();
      if (key.return) setScroll(open ? undefined : rows[cursor]?.outcome ? 0 : Infinity);
      else if (open && (key.escape || key.leftArrow || input === 'q')) setScroll(undefined);
      else if (open) {
        setScroll((at = 0) => {
          const wanted = Math.max(0, Math.min(at, end) + stepOf(key, 1, height - 1));
          return wanted >= end && !open.outcome ? Infinity : Math.min(wanted, end);
        });
      } else {
        const step =
          stepOf(key, gridColumns({ rows, width, height }), height) + Number(key.rightArrow) - Number(key.leftArrow);
        setCursor((at) => clamp(at + step, rows.length - 1));
      }
    },
    { isActive: Boolean(useStdin().isRawModeSupported) },
  );

  return (
    <Colourful value={props.colour}>
      <Line>
        <Tint bold>qctl {title}</Tint> {tally(board)}
      </Line>
      <Box flexDirection="column" height={height} overflow="hidden">
        {open ? (
          <>
            <QubeLine row={open} nameWidth={open.name.length} selected />
            {text.slice(top, top + height - 1).map((line, index) => (
              <Line key={index}>{line.slice(0, LONGEST_LINE).replaceAll('\t', '  ') || ' '}</Line>
            ))}
          </>
        ) : (
          <Overview rows={rows} cursor={cursor} width={width} height={height} />
        )}
      </Box>
      <Line>
        <Tint colour={props.stop.aborted ? 'yellow' : 'gray'}>{footer(props, open !== undefined)}</Tint>
      </Line>
    </Colourful>
  );
}
