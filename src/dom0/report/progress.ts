import type { TargetEvent } from '../../engine/context/events.ts';

/** How many states an account of a broken run names. The log has them all. */
export const STATES_IN_AN_ACCOUNT = 50;

/** How far a target's states have come, as its events tell. */
export class Progress {
  planned: number | undefined;
  #running: string | undefined;
  #ended = 0;
  readonly #named: string[] = [];

  hear(event: TargetEvent): void {
    // Later plans add listeners, or are those of a run that a state has started.
    if (event.type === 'planned') this.planned ??= event.total;
    else if (event.type === 'state-started') this.#running = `${event.id} (${event.fn})`;
    else if (event.type === 'state-ended') {
      const { id, fn, result, changed } = event.state;
      const how = result === false ? 'failed' : result === null ? 'would change' : changed ? 'changed' : 'unchanged';
      if (++this.#ended <= STATES_IN_AN_ACCOUNT) this.#named.push(`  ${id} (${fn}): ${how}`);
      this.#running = undefined;
    }
  }

  /** What was and was not applied, for a run that broke off and so has no report. */
  account(): string[] {
    if (this.planned === undefined) return [];
    const unnamed = this.#ended - this.#named.length;
    const waiting = this.planned - this.#ended - (this.#running ? 1 : 0);
    const lines = [
      `${this.#ended} of ${this.planned} states had ended${this.#ended > 0 ? ':' : '.'}`,
      ...this.#named,
      ...(unnamed > 0 ? [`  and ${unnamed} more`] : []),
      ...(this.#running ? [`Cut off, and perhaps partly applied: ${this.#running}`] : []),
      ...(waiting > 0 ? [`Not applied: the ${waiting === 1 ? 'last state' : `other ${waiting} states`}`] : []),
    ];
    return [lines.join('\n')];
  }
}
