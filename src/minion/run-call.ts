import { diagnosticsOf } from '../base/diagnostics/diagnostic.ts';
import { formatDiagnostic } from '../base/diagnostics/format.ts';
import { deepCopy } from '../base/python/data.ts';
import { PyDict } from '../base/python/dict.ts';
import type { Value } from '../base/python/value.ts';
import { WatchedDict } from '../base/python/watched-dict.ts';
import { callFunction, type Call } from '../engine/context/call.ts';
import type { Context } from '../engine/context/context.ts';

export interface CallResult {
  /** What Salt returns, or a list of messages for an error. */
  readonly value: Value;
  /** 0 for success, 1 for an error, 2 for a failed state. */
  readonly exitCode: number;
  /** Set where `value` holds the messages of an error: a few words on its cause. */
  readonly error?: string;
}

export function errorResult(thrown: unknown): CallResult {
  const diagnostics = diagnosticsOf(thrown);
  const error = diagnostics[0]?.headline ?? diagnostics[0]?.message.split('\n')[0] ?? 'failed';
  return { value: diagnostics.map(formatDiagnostic), exitCode: 1, error };
}

/** Runs one call from the command line on one target. It never throws. */
export async function runCall(context: Context, call: Call): Promise<CallResult> {
  let exitCode = 0;
  try {
    const value = await callFunction(context, { ...call, fromCommandLine: true }, (code) => (exitCode = code));
    return { value, exitCode };
  } catch (error) {
    return errorResult(error);
  }
}

/**
 * Runs a call although the pillar did not render, so that `top.disable` or `file.remove` can repair it. A function
 * that reads the pillar fails with that error.
 */
export async function runWithoutPillar(context: Context, call: Call, error: unknown): Promise<CallResult> {
  const definition = context.functions.get(call.fn);
  if (definition?.pillar === 'shown' || definition?.args.pillarenv) return errorResult(error);
  const pillar = new WatchedDict(new PyDict(), (key) => {
    // Every call looks whether it is a dry run.
    if (key !== 'test') throw error;
  });
  // The copy finds a pillar that is part of the answer.
  return runCall({ ...context, pillar }, call)
    .then((result) => ({ ...result, value: deepCopy(result.value) }))
    .catch(errorResult);
}
