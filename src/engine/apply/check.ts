import { diagnosticsOf, QctlError, QctlErrors, type Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { truthy } from '../../base/python/compare.ts';
import type { Chunk } from '../compile/compile.ts';
import { argumentNames, bindArguments, idleArguments, unknownArguments } from '../context/bind-args.ts';
import { lookUp } from '../context/call.ts';
import type { Catalogue } from '../context/context.ts';
import { readsOther, type StateDefinition } from '../context/define-state.ts';
import { DRY_RUN } from '../context/dry-run.ts';
import { bindRunnerArguments, isRunnersKey, runnerArgs } from '../context/runner-args.ts';
import { functionOf } from './chunk-index.ts';
import { resolveRequisites } from './requisites.ts';
import { retryPolicy } from './retry.ts';
import { cyclesIn, schedule } from './schedule.ts';
import { hasSlot } from './slots.ts';

/** Where the states are to run. */
export interface StateHome {
  readonly states: Catalogue<StateDefinition>;
  readonly inDom0: boolean;
}

/** The definition of a chunk's state, or an error that says why it cannot run here. */
export function definitionOf(chunk: Chunk, { states, inDom0 }: StateHome): StateDefinition {
  try {
    const definition = lookUp(states, 'state', functionOf(chunk));
    if (inDom0 || !definition.dom0Only) return definition;
    throw new QctlError(`${functionOf(chunk)} runs only in dom0, not in a qube`, {
      hint: "Assign it to dom0 in the top file, or put it inside {% if grains['id'] == 'dom0' %}.",
    });
  } catch (error) {
    if (error instanceof QctlError) error.location ??= chunk.low.originOf('fun') ?? chunk.location;
    throw error;
  }
}

/** A warning for each argument that is passed over. It throws for an unknown one that must not be. */
export function ignoredArguments(chunk: Chunk, definition: StateDefinition): Diagnostic[] {
  const [fn, { low }, { args }] = [functionOf(chunk), chunk, definition];
  const warnings = idleArguments(fn, args, low);
  const errors: Diagnostic[] = [];
  const unknown = unknownArguments(args, low).filter((name) => !isRunnersKey(name) && !readsOther(definition, name));
  for (const name of unknown) {
    const [message, location] = [`${fn} has no argument '${name}'`, low.originOf(name) ?? chunk.location];
    const hint = didYouMean(name, [...argumentNames(args), ...argumentNames(runnerArgs)]);
    if (definition.takesVariables?.(low)) {
      if (hint) warnings.push({ message: `${message}; it is only a variable of the template`, location, hint });
    } else if (DRY_RUN.test(name) && truthy(low.get(name))) {
      errors.push({ message, location, hint: 'For a dry run, give test=True to the whole run.' });
    } else if (definition.strictArgs) errors.push({ message, location, hint });
    else warnings.push({ message: `${message}; it is ignored`, location, hint });
  }
  if (errors[0]) throw new QctlErrors([errors[0], ...errors.slice(1)]);
  return warnings;
}

/** What is wrong with one state's function and arguments, found without running it. */
export function checkArguments(chunk: Chunk, destination: StateHome): { errors: Diagnostic[]; warnings: Diagnostic[] } {
  const [fn, { low }] = [functionOf(chunk), chunk];
  const errors: Diagnostic[] = [];
  const warnings: Diagnostic[] = [];
  const attempt = <T>(check: () => T): T | undefined => {
    try {
      return check();
    } catch (error) {
      if (!(error instanceof QctlError)) throw error;
      for (const { message, hint, location = chunk.location } of diagnosticsOf(error))
        errors.push({ message, hint, location });
      return undefined;
    }
  };
  const definition = attempt(() => definitionOf(chunk, destination));
  if (!definition) return { errors, warnings };
  attempt(() => warnings.push(...ignoredArguments(chunk, definition)));
  // What a slot gives is not known until its state runs.
  const known = Object.entries(definition.args).filter(([name]) => !hasSlot(low.get(name) ?? null));
  attempt(() => bindArguments(fn, Object.fromEntries(known), low));
  attempt(() => retryPolicy(bindRunnerArguments(fn, definition.args, low).retry));
  return { errors, warnings };
}

/** The requisites that name no state, and those that form a cycle. */
export function checkRequisites(chunks: readonly Chunk[], disabled: readonly string[] = []): Diagnostic[] {
  const nodes = resolveRequisites(chunks, disabled);
  return [...nodes.flatMap(({ missing }) => missing), ...cyclesIn(schedule(nodes))];
}
