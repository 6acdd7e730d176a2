import type { ReactNode } from 'react';
import type { Row } from '../board.ts';
import { formatDuration } from '../duration.ts';
import { isBusy, Line, lookOf, Name, NAME_MARGIN, Tint } from './look.tsx';

const LONGEST_NAME = 24;
const SHORTEST_CELL = 20;
/** The lines kept under the grid for the qubes that are at work. */
const BUSY_LINES = 6;

interface Props {
  readonly rows: readonly Row[];
  readonly cursor: number;
  readonly width: number;
  readonly height: number;
}

/** How many qubes stand side by side: one, as long as each can have a line of its own. */
export function gridColumns({ rows, width, height }: Omit<Props, 'cursor'>): number {
  return rows.length <= height ? 1 : Math.max(1, Math.floor(width / SHORTEST_CELL));
}

function countsOf({ total, states, changed, failed }: Row): string {
  if (total === undefined) return '';
  return `${states.length}/${total}${changed ? ` ~${changed}` : ''}${failed ? ` !${failed}` : ''}`;
}

export function QubeLine({ row, nameWidth, selected }: { row: Row; nameWidth: number; selected: boolean }): ReactNode {
  const { word, colour } = lookOf(row);
  const elapsed = row.startedAt === undefined ? '' : formatDuration((row.endedAt ?? Date.now()) - row.startedAt);
  return (
    <Line>
      <Name row={row} width={nameWidth} selected={selected} /> <Tint colour={colour}>{word.padEnd(9)}</Tint>
      {elapsed.padStart(6)} {countsOf(row).padEnd(10)} {row.activity}
    </Line>
  );
}

/** Lines for these qubes, and under each its latest output while there is room. */
function qubeLines(rows: readonly Row[], selected: Row | undefined, height: number): ReactNode[] {
  const nameWidth = Math.min(LONGEST_NAME, Math.max(...rows.map(({ name }) => name.length)));
  let spare = height - rows.length;
  return rows.slice(0, height).flatMap((row) => {
    const latest = row.output.at(-1) ?? '';
    const hasRoom = latest !== '' && spare-- > 0;
    const shown = latest && !hasRoom ? { ...row, activity: latest } : row;
    const line = <QubeLine key={row.name} row={shown} nameWidth={nameWidth} selected={row === selected} />;
    if (!hasRoom) return [line];
    return [
      line,
      <Line key={`${row.name} output`}>
        <Tint colour="gray">{' '.repeat(NAME_MARGIN) + latest}</Tint>
      </Line>,
    ];
  });
}

/** A line for each qube. Where that is too many, a grid of them all above the lines of those at work. */
export function Overview(props: Props): ReactNode {
  const { rows, cursor, width, height } = props;
  const selected = rows[cursor];
  if (rows.length <= height) return qubeLines(rows, selected, height);

  const columns = gridColumns(props);
  const gridHeight = Math.max(1, Math.min(Math.ceil(rows.length / columns), height - BUSY_LINES - 1));
  const top = Math.max(0, Math.floor(cursor / columns) - gridHeight + 1);
  const grid = Array.from({ length: gridHeight }, (_, line) =>
    rows.slice((top + line) * columns, (top + line + 1) * columns),
  );
  const watched = [...new Set([...(selected ? [selected] : []), ...rows.filter(isBusy)])];
  const nameWidth = Math.floor(width / columns) - NAME_MARGIN;
  return (
    <>
      {grid.map((cells, line) => (
        <Line key={line}>
          {cells.map((row) => (
            <Name key={row.name} row={row} width={nameWidth} selected={row === selected} />
          ))}
        </Line>
      ))}
      <Line />
      {qubeLines(watched, selected, Math.max(0, height - gridHeight - 1))}
    </>
  );
}
