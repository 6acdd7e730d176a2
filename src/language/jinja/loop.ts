import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { equals, truthy } from '../../base/python/compare.ts';
import { tryIterate, tryLength } from '../../base/python/iterate.ts';
import { checkItemCount } from '../../base/python/limits.ts';
import { typeName } from '../../base/python/repr.ts';
import { anything, calling, entryOf, takes, type Table } from '../../base/python/signature.ts';
import { PyFunction, type Keywords, type Value } from '../../base/python/value.ts';
import { takenApart } from './derived.ts';
import { evaluate } from './evaluate.ts';
import { assign, captured, execute } from './execute.ts';
import { Fragment, inner, locate, type Frame } from './frame.ts';
import { nameOf } from './missing.ts';
import type { ForLoop } from './syntax/nodes.ts';
import { complete, type Task } from './task.ts';

const LOOK_AHEAD: Table<number> = { last: 1, nextitem: 1, length: Infinity, revindex: Infinity, revindex0: Infinity };

export const looksAhead = (attribute: string): boolean => Object.hasOwn(LOOK_AHEAD, attribute);

const ATTRIBUTES: Table<(loop: Loop) => Value | undefined> = {
  index: ({ at }) => at + 1,
  index0: ({ at }) => at,
  revindex: ({ at, total }) => total - at,
  revindex0: ({ at, total }) => total - at - 1,
  first: ({ at }) => at === 0,
  last: ({ at, items }) => at === items.length - 1,
  length: ({ total }) => total,
  depth: ({ depth }) => depth + 1,
  depth0: ({ depth }) => depth,
  previtem: ({ at, items }) => items[at - 1],
  nextitem: ({ at, items }) => items[at + 1],
  cycle: (loop) => new PyFunction('cycle', (args) => calling('cycle()', () => anything(args[loop.at % args.length]))),
  changed: (loop) => new PyFunction('changed', (args) => loop.changed([...args])),
};

/** One run of a `for`, and its `loop` variable. An item's condition is tested as late as can be, as in Jinja. */
export class Loop extends Fragment {
  readonly typeName = 'LoopContext';
  /** Those that have passed the condition so far. */
  readonly items: Value[] = [];
  at = 0;
  #lastSeen: Value = null;
  /** The number of turns, where that is known without reading ahead. */
  #size: number | undefined;
  readonly #rest: Iterator<Value, unknown>;

  constructor(
    private readonly node: ForLoop,
    private readonly frame: Frame,
    private readonly over: Value,
    readonly depth: number,
  ) {
    super();
    const items = tryIterate(over);
    if (items === undefined) {
      throw new QctlError(
        `cannot loop over ${nameOf(node.parts.items) ?? 'this'}: '${typeName(over)}' object is not iterable`,
        {
          location: locate(frame, node.parts.items),
          hint: over === null ? "A YAML key with nothing after it is None; add 'or []' to allow that." : undefined,
        },
      );
    }
    takenApart(frame, over);
    this.#rest = items[Symbol.iterator]();
  }

  *run(frame: Frame): Task<void> {
    const { target, body, otherwise, mentionsLoop } = this.node.parts;
    // As in Jinja, a turn that is cut short does not count against `else`.
    let finishedATurn = false;
    for (; yield* this.#read(this.at + 1); this.at++) {
      const turn = inner(frame);
      assign(target, this.items[this.at]!, turn);
      if (mentionsLoop) turn.scope.own.set('loop', this);
      yield* execute(body, turn);
      const { loopExit } = frame.render;
      frame.render.loopExit = undefined;
      if (loopExit === 'break') break;
      finishedATurn ||= loopExit === undefined;
    }
    if (otherwise && !finishedATurn) yield* execute(otherwise, inner(frame));
  }

  /** A condition may call Salt and wait, so the evaluator does this before it asks for an attribute. */
  *lookAheadFor(name: string): Task<void> {
    const ahead = entryOf(LOOK_AHEAD, name) ?? 0;
    if (ahead === Infinity && !this.node.parts.condition && (this.#size ??= tryLength(this.over)) !== undefined) return;
    yield* this.#read(this.at + 1 + ahead);
  }

  get total(): number {
    return this.#size ?? this.items.length;
  }

  *#read(count: number): Task<boolean> {
    const { target, condition } = this.node.parts;
    while (this.items.length < count) {
      const next = this.#rest.next();
      if (next.done) return false;
      this.frame.render.step();
      if (condition) {
        const trial = inner(this.frame);
        assign(target, next.value, trial);
        if (!truthy(yield* evaluate(condition, trial))) continue;
      }
      checkItemCount(this.items.push(next.value));
    }
    return true;
  }

  changed(values: Value[]): boolean {
    const same = equals(this.#lastSeen, values);
    this.#lastSeen = values;
    return !same;
  }

  override attribute(name: string): Value | undefined {
    return entryOf(ATTRIBUTES, name)?.(this);
  }

  override length(): number {
    const waiting = this.lookAheadFor('length').next();
    if (!waiting.done)
      throw new QctlError("the condition of this loop calls Salt, so write 'loop.length' for its length");
    return this.total;
  }

  override repr(): string {
    return `<LoopContext ${this.at + 1}>`;
  }

  override names(): string[] {
    return Object.keys(ATTRIBUTES);
  }

  override call(args: readonly Value[], keywords: Keywords): Value | Promise<Value> {
    if (!this.node.parts.recursive) throw new QctlError("to call loop(), end the 'for' tag with 'recursive'");
    const over = calling('loop()', () =>
      takes({ iterable: anything }, (_, { iterable }) => iterable)(null, args, keywords, null),
    );
    const loop = new Loop(this.node, this.frame, over, this.depth + 1);
    return complete(this.frame.render.deeper(captured(this.frame, (frame) => loop.run(frame))));
  }
}

export function* executeLoop(node: ForLoop, frame: Frame): Task<void> {
  yield* new Loop(node, frame, yield* evaluate(node.parts.items, frame), 0).run(frame);
}
