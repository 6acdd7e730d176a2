import { limitExceeded } from '../../base/python/limits.ts';
import type { Source } from '../../base/source.ts';
import type { Parsed } from './frame.ts';
import { GLOBALS } from './globals.ts';
import type { JinjaOptions } from './render.ts';
import { Scope } from './scope.ts';
import { readSyntax, type Syntax } from './syntax/settings.ts';
import { complete, wait, type Task } from './task.ts';
import type { Module } from './templates.ts';

/** Turns of loops, calls of macros, includes and imports, in one render. */
export const MAX_STEPS = 2_000_000;
/** Macros, includes and imports inside each other. Python gives up at about the same depth. */
export const MAX_CALL_DEPTH = 200;
/** Every so many levels go on from a promise, with an empty stack, so that the limit above can be reached. */
const LEVELS_PER_STACK = 20;

/** What all the templates of one render share. */
export class Render {
  readonly syntax: Syntax;
  readonly globals: Scope;
  /** By the name of the template that asked, and the name that it asked for. */
  readonly loaded = new Map<string, Parsed | undefined>();
  /** A template that is imported without context runs only once. */
  readonly modules = new Map<string, Module>();
  /** The text that a macro or a block gave last, so that its string can be traced back. */
  lastRendered: Source | undefined;
  /** Set from a `break` or a `continue` until its loop sees it. Nothing runs meanwhile. */
  loopExit: 'break' | 'continue' | undefined;
  #steps = 0;
  #depth = 0;

  constructor(readonly options: JinjaOptions) {
    this.syntax = readSyntax(options.environment, options.warn);
    this.globals = new Scope(new Scope(undefined, GLOBALS), options.globals);
  }

  step(): void {
    if (++this.#steps > MAX_STEPS) throw limitExceeded('the template runs', MAX_STEPS, 'loop turns and calls');
  }

  *deeper<T>(task: Task<T>): Task<T> {
    this.step();
    if (this.#depth >= MAX_CALL_DEPTH) throw limitExceeded('recursion: calls are nested', MAX_CALL_DEPTH, 'levels');
    this.#depth++;
    try {
      if (this.#depth % LEVELS_PER_STACK !== 0) return yield* task;
      return yield* wait(Promise.resolve(task).then(complete));
    } finally {
      this.#depth--;
    }
  }
}
