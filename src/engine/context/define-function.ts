import type { Data } from '../../base/python/data.ts';
import type { PyDict } from '../../base/python/dict.ts';
import type { Value } from '../../base/python/value.ts';
import type { ArgShape, ArgValues } from './arg.ts';
import type { Context } from './context.ts';

/** The arguments that a function takes beyond the declared ones: Python's `*args` and `**kwargs`. */
export interface Extras {
  readonly rest: readonly Value[];
  readonly keywords: PyDict;
}

export interface FunctionContext extends Context {
  /** Makes the command exit with this status although the function returns a value, as `cmd.run false` does. */
  readonly setExitCode: (code: number) => void;
  /** False for a call from a template or a state. */
  readonly fromCommandLine: boolean;
}

/** A function `reads` if nothing that it does outlasts the run. Otherwise it `changes` the machine, or runs `states`. */
export type Effect = 'reads' | 'changes' | 'states';

export interface FunctionDefinition<Shape extends ArgShape = ArgShape> {
  readonly effect: Effect;
  /** It changes nothing where `context.test` is set. Any other function that `changes` refuses `test=True`. */
  readonly honoursTest?: true;
  /** Whether it changes anything depends on its arguments, as with a command, so a plan may call it. */
  readonly mayOnlyRead?: true;
  /** `shown`: the result is the pillar, so its secrets are not masked. `unused`: the function needs no pillar. */
  readonly pillar?: 'shown' | 'unused';
  /** Unless `mods` names SLS files, the function applies what the enabled tops assign. */
  readonly appliesTops?: true;
  /** Though it applies nothing, it fails unless the SLS files in `mods` compile. */
  readonly compilesSls?: true;
  /** One sentence. */
  readonly summary: string;
  readonly details?: string;
  /** In the order in which they may be given by position. */
  readonly args: Shape;
  /** Set, to what they mean, where the function takes `*args`. */
  readonly rest?: string;
  /** How many of `args` may be given by position; the others only by name. All of them, unless set. */
  readonly positional?: number;
  /** Set, to what they mean, where the function takes `**kwargs`. */
  readonly keywords?: string;
  /** How the command line prints the result; `nested` unless set. */
  readonly outputter?: 'highstate' | 'txt' | 'yaml';
  run(args: ArgValues<Shape>, context: FunctionContext, extras: Extras): Promise<Data> | Data;
}

export function defineFunction<const Shape extends ArgShape>(
  definition: FunctionDefinition<Shape>,
): FunctionDefinition<Shape> {
  return definition;
}

/** The functions of one module, by their short names. */
export type FunctionFamily = Readonly<Record<string, FunctionDefinition>>;
