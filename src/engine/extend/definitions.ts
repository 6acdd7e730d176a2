import { toPlain, type Json } from '../../base/python/data.ts';
import type { Value } from '../../base/python/value.ts';
import { Arg, arg as builtIn, type ArgShape, type ArgValues } from '../context/arg.ts';
import type { FunctionDefinition } from '../context/define-function.ts';
import type { StateDefinition } from '../context/define-state.ts';
import type { Plan } from '../context/plan.ts';
import type { Host } from '../host/host.ts';

// What a tree's TypeScript is written with: the built-in declarations, with plain data in place of Python's values.

export type Mapping = { [key: string]: Json };

/** What a tree's code may hand to qctl. A property that is `undefined` is left out. */
export type PlainData =
  | null
  | boolean
  | number
  | bigint
  | string
  | Uint8Array
  | readonly PlainData[]
  | { readonly [key: string]: PlainData | undefined };

/** The target that the code runs for. `grains` and `pillar` are copies. */
export interface Target<Pillar = Mapping> {
  readonly id: string;
  readonly saltenv: string;
  readonly grains: Mapping;
  readonly pillar: Pillar;
  /** Calls a function on the target, as in `call('cmd.run', ['ls'], { cwd: '/' })`. */
  readonly call: (fn: string, args?: readonly PlainData[], keywords?: Record<string, PlainData>) => Promise<Json>;
}

export interface SlsContext<Pillar = Mapping> extends Target<Pillar> {
  /** The dotted name. */
  readonly sls: string;
  /** The file's folder below the roots, for `salt://` addresses. */
  readonly slspath: string;
  /** The `defaults` that the including SLS gave. */
  readonly defaults: Mapping;
}

export interface ModuleContext extends Target {
  /** The target's files and commands. In a qube's worker, `node:fs` does not reach them. */
  readonly host: Host;
  /** True in a dry run. */
  readonly test: boolean;
}

export interface TreeStateContext extends ModuleContext {
  /** `low` has every argument as written. */
  readonly state: {
    readonly id: string;
    readonly sls: string | undefined;
    readonly low: Mapping;
    readonly changedWatches: readonly string[];
  };
}

export interface TreeFunctionContext extends ModuleContext {
  readonly setExitCode: (code: number) => void;
}

type NamedArgs<Shape extends ArgShape> = ArgValues<Shape> & { readonly name: string };

export interface TreeState<Shape extends ArgShape = ArgShape> extends Omit<
  StateDefinition<Shape>,
  'plan' | 'onWatch' | 'place'
> {
  /** Looks at the host and changes nothing. */
  plan(args: NamedArgs<Shape>, context: TreeStateContext): Promise<Plan> | Plan;
  /** Planned when a watched state changed and this one did not. */
  onWatch?(args: NamedArgs<Shape>, context: TreeStateContext): Promise<Plan> | Plan;
}

export interface TreeFunction<Shape extends ArgShape = ArgShape> extends Omit<
  FunctionDefinition<Shape>,
  'run' | 'outputter' | 'effect' | 'honoursTest' | 'mayOnlyRead' | 'pillar' | 'appliesTops'
> {
  /** `reads` for a function that changes nothing. It is `changes` unless set. */
  readonly effect?: 'reads' | 'changes';
  run(
    args: ArgValues<Shape>,
    context: TreeFunctionContext,
    extras: { readonly rest: Json[]; readonly keywords: Mapping },
  ): Promise<PlainData | void> | PlainData | void;
}

/** States by their IDs, with `include`, `extend` and `exclude`, in the shape that YAML gives them. */
export type States = { readonly [id: string]: PlainData | undefined };

export type Sls<Pillar = Mapping> = (context: SlsContext<Pillar>) => Promise<States> | States;

export const defineState = <const Shape extends ArgShape>(state: TreeState<Shape>): TreeState<Shape> => state;

export const defineFunction = <const Shape extends ArgShape>(fn: TreeFunction<Shape>): TreeFunction<Shape> => fn;

/** For the default export of a `.sls.ts` file. `Pillar` is the shape that the formula's inputs ensure. */
export const defineSls = <Pillar = Mapping>(sls: Sls<Pillar>): Sls<Pillar> => sls;

function plain<T extends Json>({ facts, read }: Arg<Value | undefined>): Arg<T | undefined> {
  return new Arg(facts, (given) => {
    const value = read(given);
    return value === undefined ? undefined : (toPlain(value) as T);
  });
}

export const arg = {
  ...builtIn,
  list: (doc: string): Arg<Json[] | undefined> => plain(builtIn.list(doc)),
  dict: (doc: string): Arg<Mapping | undefined> => plain(builtIn.dict(doc)),
  value: (doc: string): Arg<Json | undefined> => plain(builtIn.value(doc)),
  /** `parse` returns nothing for a value that is not of this `type`, which is in words such as "a port". */
  custom: <T>(type: string, doc: string, parse: (value: Json) => T | undefined): Arg<T | undefined> =>
    builtIn.custom(type, doc, (value) => parse(toPlain(value))),
};
