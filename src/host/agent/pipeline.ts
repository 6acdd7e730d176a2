import { now } from '../clock.ts';
import type { Operation } from './answers.ts';
import { AgentConnection, type Answer, type CallOptions } from './connection.ts';

/** An answer that has waited for longer is asked for again, as the run may have meant to let time pass. */
export const FRESH_MS = 100;

interface Early {
  readonly question: string;
  readonly askedAt: number;
  readonly answer: Promise<Answer<Operation>>;
}

const questionOf = (op: Operation, args: object): string => op + JSON.stringify(args);

/**
 * Sends calls before they are made, which saves their round trips. An early answer is used once, and only if every call
 * since has been an early one, in the same order. So the run sees just what it would have seen had it been faster.
 */
export class PipelinedConnection extends AgentConnection {
  #early: Early[] = [];
  #isAhead = false;

  /** `ask` makes the calls at once, and leaves their answers to those who will make them again. */
  ahead(ask: () => void): void {
    this.#early = [];
    this.#isAhead = true;
    ask();
    this.#isAhead = false;
  }

  override call<Op extends Operation>(
    op: Op,
    action: string,
    args: object,
    options?: CallOptions,
  ): Promise<Answer<Op>> {
    const early = this.#isAhead ? undefined : this.#takeEarly(op, args);
    const answer = (early as Promise<Answer<Op>> | undefined) ?? super.call(op, action, args, options);
    if (this.#isAhead) this.#early.push({ question: questionOf(op, args), askedAt: now(), answer });
    return answer;
  }

  #takeEarly(op: Operation, args: object): Early['answer'] | undefined {
    if (this.#early.length === 0) return undefined;
    const question = questionOf(op, args);
    const at = this.#early.findIndex((early) => early.question === question && now() - early.askedAt < FRESH_MS);
    const answer = this.#early[at]?.answer;
    this.#early = answer ? this.#early.slice(at + 1) : [];
    return answer;
  }
}
