import { printableLine } from '../base/diagnostics/printable.ts';
import type { RunEvent, Phase, TargetOutcome } from '../dom0/run/events.ts';
import type { StateSummary } from '../engine/context/events.ts';

/** One target as the live view shows it. Its text is safe to print. */
export interface Row {
  readonly name: string;
  label: string;
  status: Phase | TargetOutcome['verdict'];
  /** The running state, what the qube waits for, or the reason of its verdict. */
  activity: string;
  /** The latest lines that the running state printed. */
  output: readonly string[];
  /** How long its last run took. */
  lastMs?: number;
  total: number | undefined;
  states: StateSummary[];
  changed: number;
  failed: number;
  startedAt: number | undefined;
  endedAt: number | undefined;
  outcome: TargetOutcome | undefined;
}

/** No screen is wider, and laying out a line of any length that a qube likes would stall the view. */
export const LONGEST_LINE = 1000;

const KEPT_LINES = 200;

const shown = (text: string): string => printableLine(text.slice(0, LONGEST_LINE));

const sum = (numbers: readonly number[]): number => numbers.reduce((total, number) => total + number, 0);

const FRESH = {
  status: 'waiting',
  activity: '',
  output: [],
  total: undefined,
  changed: 0,
  failed: 0,
  endedAt: undefined,
  outcome: undefined,
} as const;

/** The state of every target, kept up to date from the events of a run. */
export class Board {
  readonly #rows = new Map<string, Row>();
  readonly startedAt = Date.now();

  constructor(private readonly places: number) {}

  /**
   * Judged by how long each qube took last time. Unknown until one of those that are left has run before, and while
   * one has taken twice as long as then.
   */
  msLeft(now = Date.now()): number | undefined {
    const open = this.rows.filter(({ outcome }) => !outcome);
    const known = open.flatMap(({ lastMs }) => lastMs ?? []);
    const isOverdue = open.some(({ lastMs = Infinity, startedAt = now }) => now - startedAt > 2 * lastMs);
    if (known.length === 0 || isOverdue) return undefined;
    const usual = sum(known) / known.length;
    const left = open.map(({ lastMs = usual, startedAt = now }) => Math.max(0, lastMs - (now - startedAt)));
    return Math.max(sum(left) / this.places, ...left);
  }

  get rows(): Row[] {
    return [...this.#rows.values()];
  }

  take(event: RunEvent): void {
    // dom0 speaks for the run as a whole, even where it is no target.
    if ((event.type === 'warning' || event.type === 'log') && !this.#rows.has(event.target)) return;
    const row = this.#rows.get(event.target) ?? {
      ...FRESH,
      name: event.target,
      label: 'black',
      states: [],
      startedAt: undefined,
    };
    this.#rows.set(event.target, row);
    switch (event.type) {
      case 'queued':
        Object.assign(row, { label: event.label, lastMs: event.lastMs });
        break;
      case 'phase':
        // dom0 may have a second pass.
        if (row.outcome) Object.assign(row, FRESH, { states: [], startedAt: undefined });
        Object.assign(row, { status: event.phase, activity: shown(event.detail ?? ''), output: [] });
        if (event.phase !== 'waiting') row.startedAt ??= Date.now();
        break;
      case 'warning':
        // Warnings are printed at the end, which is too late for one that says what a qube waits for.
        if (row.status === 'waiting') row.activity = shown(event.diagnostic.message);
        break;
      case 'planned':
        row.total = event.total;
        break;
      case 'state-started':
        Object.assign(row, { status: 'applying', activity: shown(event.id), output: [] });
        break;
      case 'state-ended':
        row.states.push(event.state);
        row.changed += Number(event.state.changed);
        row.failed += Number(event.state.result === false);
        break;
      case 'output':
        row.output = [...row.output.slice(1 - KEPT_LINES), shown(event.line)];
        break;
      case 'done': {
        const { outcome } = event;
        const activity = shown(outcome.reason ?? '');
        Object.assign(row, { status: outcome.verdict, activity, output: [], endedAt: Date.now(), outcome });
      }
    }
  }
}
