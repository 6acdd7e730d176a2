import { callFunction, type Call } from '../context/call.ts';
import type { Context } from '../context/context.ts';
import { diagnosticsOf } from '../diagnostics/diagnostic.ts';
import { formatDiagnostic } from '../diagnostics/format.ts';
import type { Value } from '../render/python/value.ts';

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
