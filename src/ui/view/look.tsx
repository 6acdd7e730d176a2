import { Text } from 'ink';
import { createContext, useContext, type ReactNode } from 'react';
import type { Row } from '../board.ts';

/** False under NO_COLOR. */
export const Colourful = createContext(true);

/** Qubes' labels. Black is shown as the terminal's own colour, as it would not be seen on most. */
const LABELS: Readonly<Record<string, string>> = {
  red: '#cc0000',
  orange: '#f57900',
  yellow: '#edd400',
  green: '#73d216',
  gray: '#888a85',
  blue: '#3465a4',
  purple: '#75507b',
};

const ENDED: Readonly<Partial<Record<Row['status'], { mark: string; word: string; colour: string }>>> = {
  ok: { mark: '✓', word: 'OK', colour: 'green' },
  skip: { mark: '-', word: 'SKIP', colour: 'gray' },
  error: { mark: '✗', word: 'ERROR', colour: 'red' },
  waiting: { mark: '·', word: 'waiting', colour: 'gray' },
};

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

export const isBusy = ({ status }: Row): boolean => ENDED[status] === undefined;

export function lookOf({ status }: Row): { mark: string; word: string; colour: string } {
  return (
    ENDED[status] ?? { mark: SPINNER[Math.floor(Date.now() / 125) % SPINNER.length]!, word: status, colour: 'cyan' }
  );
}

function fit(text: string, width: number): string {
  return text.length > width ? `${text.slice(0, Math.max(0, width - 1))}…` : text.padEnd(width);
}

export function Tint({ colour, bold, children }: { colour?: string; bold?: boolean; children: ReactNode }): ReactNode {
  return useContext(Colourful) ? (
    <Text color={colour} bold={bold}>
      {children}
    </Text>
  ) : (
    children
  );
}

/** One line of the screen, cut to its width. */
export function Line({ children }: { children?: ReactNode }): ReactNode {
  return <Text wrap="truncate">{children ?? ' '}</Text>;
}

/** The cursor, how the qube stands, and its name behind its label's colour. */
export function Name({ row, width, selected }: { row: Row; width: number; selected: boolean }): ReactNode {
  const { mark, colour } = lookOf(row);
  return (
    <>
      {selected ? '>' : ' '}
      <Tint colour={colour}>{mark}</Tint> <Tint colour={LABELS[row.label]}>■</Tint>{' '}
      <Tint bold={selected}>{fit(row.name, width)}</Tint>
    </>
  );
}

/** The columns that `Name` takes beside the name itself. */
export const NAME_MARGIN = 5;
