import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { toPlain } from '../../base/python/data.ts';
import { textsIn } from '../../language/secrets/texts.ts';
import type { Context } from '../context/context.ts';
import type { Emit } from '../context/events.ts';
import { loadGrains } from '../context/late-grains.ts';
import type { Mapping } from './definitions.ts';
import { guard } from './guard.ts';
import { treeSources } from './script.ts';

/**
 * What one call of a tree's code is handed and hands back. qctl cannot see what the code does in between, so all that
 * it hands back counts as made from all that it has read.
 */
export class Exchange {
  readonly #read: unknown[];

  constructor(
    readonly context: Context,
    private readonly file: string,
    given: unknown,
    /** The texts of the code, whose words are no secrets. */
    private readonly code: () => unknown = treeSources,
  ) {
    this.#read = [given];
  }

  handed<T>(data: T): T {
    this.#read.push(data);
    return data;
  }

  made<T>(data: T): T {
    const { secrets, id, grains, pillar } = this.context;
    secrets.derive(this.#read, textsIn(data, { smallNumbers: false }), [this.code(), this.file, id, grains, pillar]);
    return data;
  }

  /** A copy of the pillar, whose secrets count as handed over only once the code reads them. */
  pillar(): Mapping {
    const copy = toPlain(this.context.pillar) as Mapping;
    const holders = new Set<object>([copy]);
    for (const holder of holders) {
      for (const [key, value] of Object.entries(holder) as [string, unknown][]) {
        if (typeof value === 'object' && value !== null) holders.add(value);
        else if (this.context.secrets.holds(value)) {
          const set = (other: unknown): unknown => Object.defineProperty(holder, key, { value: other, writable: true });
          Object.defineProperty(holder, key, { get: () => this.handed(value), set });
        }
      }
    }
    return copy;
  }

  /** Runs the code. What it prints and throws is its making too, but for the errors of JavaScript and of Node. */
  async run<T>(work: () => Promise<T>): Promise<T> {
    const emit: Emit = (event) => {
      if (event.type === 'log') this.made(event.message);
      this.context.emit(event);
    };
    const noteThrown = (thrown: unknown): never => {
      const isOwn = thrown instanceof Error && (thrown.constructor === Error || thrown.constructor === QctlError);
      if (!(thrown instanceof Error)) this.made(thrown);
      else if (isOwn && !('code' in thrown)) this.made([thrown.message, (thrown as QctlError).hint]);
      throw thrown;
    };
    await loadGrains(this.context, (name) => treeSources().some((text) => text.includes(name)));
    try {
      return await guard({ file: this.file, emit }, () => work().catch(noteThrown));
    } catch (error) {
      throw this.context.secrets.conceal(this.#read, error);
    }
  }
}
