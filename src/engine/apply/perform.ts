import { QctlErrors, type Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { describeError } from '../../base/diagnostics/format.ts';
import { toDict } from '../../base/python/data.ts';
import type { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import { textsIn } from '../../language/secrets/texts.ts';
import type { Chunk } from '../compile/compile.ts';
import { bindArguments } from '../context/bind-args.ts';
import type { Context } from '../context/context.ts';
import type { StateContext, StateDefinition } from '../context/define-state.ts';
import { carryOut, type Plan } from '../context/plan.ts';
import { planningHost, whilePlanning } from '../context/planning-host.ts';
import { bindRunnerArguments, type RunnerValues } from '../context/runner-args.ts';
import { HostLostError, type Host } from '../host/host.ts';
import { retryEdit } from '../host/retry-edit.ts';
import { formulaContext } from '../inputs/formula-context.ts';
import { definitionOf, ignoredArguments } from './check.ts';
import { functionOf } from './chunk-index.ts';
import { checkAfterwards, skippedByCondition } from './conditions.ts';
import { foresee } from './foresee.ts';
import { failure, hasChanges, type ChunkResult } from './result.ts';
import { retryPolicy, withRetry } from './retry.ts';
import { fillSlots } from './slots.ts';
import { hostForState } from './state-host.ts';

/** A state whose turn has come. */
export interface Turn {
  readonly chunk: Chunk;
  readonly lowstate: readonly PyDict[];
  readonly changedWatches: readonly string[];
  /** Only react to a change elsewhere, as a listener does at the end of the run. */
  readonly listening?: boolean;
}

async function resultOf(plan: Plan, name: string, test: boolean): Promise<ChunkResult> {
  const { warnings, minor } = plan;
  const {
    failed,
    undecided,
    changes,
    comment = `${name} ${test ? 'would be' : 'was'} changed`,
  } = await carryOut(plan, test);
  const ended = { name, result: undecided ? null : !failed, changes: toDict(changes), comment, warnings };
  return plan.kind === 'change' ? { ...ended, ...(test && { result: plan.certain ?? null }), minor } : ended;
}

async function planAndApply(
  context: Context,
  host: Host,
  definition: StateDefinition,
  turn: Turn,
): Promise<ChunkResult> {
  const { chunk, lowstate, changedWatches, listening } = turn;
  const low = await fillSlots(context, chunk.low);
  const name = str(low.get('name') ?? chunk.name);
  const args = { ...bindArguments(functionOf(chunk), definition.args, low), name };
  const state = { id: chunk.id, sls: chunk.sls, location: chunk.location, low, lowstate, changedWatches };
  const stateContext: StateContext = { ...context, host: planningHost(host, context), state };
  async function follow(planner: () => Plan | Promise<Plan>, reacts = false): Promise<ChunkResult> {
    const plan = await whilePlanning(context, planner);
    const forDiff = await foresee(plan, stateContext, reacts);
    return { ...(await resultOf(plan, name, context.test)), place: definition.place?.(args, stateContext), forDiff };
  }

  const ended = listening
    ? { ...failure(`${functionOf(chunk)} cannot react to a change, so it cannot listen`), name }
    : await follow(() => definition.plan(args, stateContext));
  const reacts = listening ?? (changedWatches.length > 0 && !hasChanges(ended));
  if (!reacts || !definition.onWatch) return ended;
  const reaction = await follow(() => definition.onWatch!(args, stateContext), true);
  // A state that would have acted in any case does so for its own cause.
  return { ...reaction, forDiff: ended.forDiff ?? reaction.forDiff };
}

/** Whatever is thrown fails the state alone, unless the host is lost. */
export async function contained(chunk: Chunk, work: () => Promise<ChunkResult>): Promise<ChunkResult> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof HostLostError) throw error;
    const located = (found: Diagnostic): Diagnostic => ({ ...found, location: found.location ?? chunk.location });
    if (!(error instanceof QctlErrors)) return failure(describeError(error));
    const [first, ...rest] = error.errors;
    return failure(describeError(new QctlErrors([located(first), ...rest.map(located)])));
  }
}

async function attempt(
  context: Context,
  definition: StateDefinition,
  given: RunnerValues,
  turn: Turn,
): Promise<ChunkResult> {
  const skipped = await skippedByCondition(context, given, turn.chunk.low);
  const guarded = context.dom0?.guardPolicy(definition) ?? definition;
  const ended = skipped ?? (await planAndApply(context, hostForState(context.host, given), guarded, turn));
  const { check_cmd } = given;
  if (!check_cmd) return ended;
  return { ...(await contained(turn.chunk, () => checkAfterwards(context, check_cmd, ended))), changes: ended.changes };
}

/** A state may quote a mere part of a secret that it was given, as a shell does of a command that it has split. */
async function withSecretsFollowed(
  { secrets }: Context,
  { low }: Chunk,
  work: Promise<ChunkResult>,
): Promise<ChunkResult> {
  try {
    const ended = await work;
    secrets.cut(low, [ended.comment, textsIn(ended.changes, { keys: false })]);
    return ended;
  } catch (error) {
    throw secrets.conceal(low, error);
  }
}

/** Runs one state whose requisites allow it, under its conditions, checks and retries. */
export function perform(outer: Context, turn: Turn, warn: (warning: Diagnostic) => void): Promise<ChunkResult> {
  const { chunk } = turn;
  return contained(chunk, async () => {
    const definition = definitionOf(chunk, { states: outer.states, inDom0: outer.dom0 !== undefined });
    ignoredArguments(chunk, definition).forEach(warn);
    const given = bindRunnerArguments(functionOf(chunk), definition.args, chunk.low);
    const ofFormula = await formulaContext(outer, chunk.saltenv, chunk.sls);
    const saltenv = given.saltenv ?? str(chunk.low.get('__env__') ?? chunk.saltenv);
    const context = saltenv === ofFormula.saltenv ? ofFormula : { ...ofFormula, saltenv };
    const once = (): Promise<ChunkResult> =>
      contained(chunk, () =>
        withSecretsFollowed(
          context,
          chunk,
          retryEdit(() => attempt(context, definition, given, turn)),
        ).finally(() => context.host.endState()),
      );
    const policy = retryPolicy(given.retry);
    return policy ? withRetry(context, policy, once) : once();
  });
}
