import type { StateSummary } from '../context/events.ts';
import { printableLine } from '../diagnostics/printable.ts';
import type { FleetEvent, Phase, TargetOutcome } from '../fleet/run.ts';

/** One target as the live view shows it. Its text is safe to print. */
export interface Row {
  readonly name: string;
  label: string;
  status: Phase | TargetOutcome['verdict'];
  /** The running state, what the qube waits for, or the reason of its verdict. */
  activity: string;
  /** The latest line that the running state printed. */
  output: string;
  total: number | undefined;
  states: StateSummary[];
  changed: number;
  failed: number;
  startedAt: number | undefined;
  endedAt: number | undefined;
  outcome: TargetOutcome | undefined;
}

const FRESH = {
  status: 'waiting',
  activity: '',
  output: '',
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

  get rows(): Row[] {
    return [...this.#rows.values()];
  }

  take(event: FleetEvent): void {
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
        row.label = event.label;
        break;
      case 'phase':
        // dom0 may have a second pass.
        if (row.outcome) Object.assign(row, FRESH, { states: [], startedAt: undefined });
        Object.assign(row, { status: event.phase, activity: printableLine(event.detail ?? ''), output: '' });
        if (event.phase !== 'waiting') row.startedAt ??= Date.now();
        break;
      case 'planned':
        row.total = event.total;
        break;
      case 'state-started':
        Object.assign(row, { status: 'applying', activity: printableLine(event.id), output: '' });
        break;
      case 'state-ended':
        row.states.push(event.state);
        row.changed += Number(event.state.changed);
        row.failed += Number(event.state.result === false);
        break;
      case 'output':
        row.output = printableLine(event.line);
        break;
      case 'done': {
        const { outcome } = event;
        const activity = printableLine(outcome.reason ?? '');
        Object.assign(row, { status: outcome.verdict, activity, output: '', endedAt: Date.now(), outcome });
      }
    }
  }
}
