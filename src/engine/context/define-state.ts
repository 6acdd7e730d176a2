import type { SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import type { PyDict } from '../../base/python/dict.ts';
import type { ArgShape, ArgValues } from './arg.ts';
import type { Context } from './context.ts';
import type { Plan } from './plan.ts';

/** The state that is being run. */
export interface CurrentState {
  readonly id: string;
  readonly sls: string | undefined;
  readonly location: SourceLocation | undefined;
  /** Its low chunk: every argument as written, requisites included. */
  readonly low: PyDict;
  /** The watched states that changed, each as `module: ID`. */
  readonly changedWatches: readonly string[];
  /** The low chunks of the whole run. */
  readonly lowstate: readonly PyDict[];
}

export interface StateContext extends Context {
  readonly state: CurrentState;
}

type Planner<Shape extends ArgShape> = (
  args: ArgValues<Shape> & { readonly name: string },
  context: StateContext,
) => Promise<Plan> | Plan;

export interface StateDefinition<Shape extends ArgShape = ArgShape> {
  /** One sentence. */
  readonly summary: string;
  /** More for the reference page, in Markdown. */
  readonly details?: string;
  /** Every state also gets `name`, and the runner's own arguments such as `require` and `unless`. */
  readonly args: Shape;
  /** Set, to what they mean, where the state reads undeclared arguments from `context.state.low`. */
  readonly otherArgs?: string;
  /** Whether an undeclared name may be one of those. One that may not is warned of. */
  readonly isOtherArg?: (name: string) => boolean;
  /** Whether undeclared arguments are, this time, variables of a template. */
  readonly takesVariables?: (low: PyDict) => boolean;
  /**
   * An unknown argument fails the state, as it does in Salt. Other states go on with a warning, so they must declare
   * every argument that Salt honours, if only as `arg.unsupported`.
   */
  readonly strictArgs?: boolean;
  /** The state needs qubesd, so it cannot run in a qube. */
  readonly dom0Only?: boolean;
  /**
   * Where its changes go, for the notes on what Qubes discards: a path, which may start with `~`, or `THE_SYSTEM`.
   * Nothing for a change that nobody expects to outlast a restart.
   */
  place?(...given: Parameters<Planner<Shape>>): string | undefined;
  /** Looks at the host and changes nothing. An error that it throws fails the state. */
  plan(...given: Parameters<Planner<Shape>>): ReturnType<Planner<Shape>>;
  /** Salt's `mod_watch`: planned when a watched state changed and this one did not. */
  onWatch?(...given: Parameters<Planner<Shape>>): ReturnType<Planner<Shape>>;
}

/** The root volume, at no one path. */
export const THE_SYSTEM = '/';

export const inTheSystem = (): string => THE_SYSTEM;
export const atName = ({ name }: { readonly name: string }): string => name;

/** Whether the state reads an argument of this name that it does not declare. */
export const readsOther = ({ otherArgs, isOtherArg }: StateDefinition, name: string): boolean =>
  otherArgs !== undefined && (isOtherArg?.(name) ?? true);

export function defineState<const Shape extends ArgShape>(definition: StateDefinition<Shape>): StateDefinition<Shape> {
  return definition;
}

/** The states of one module, by their short names. */
export type StateFamily = Readonly<Record<string, StateDefinition>>;
