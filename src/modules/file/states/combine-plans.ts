import { diagnosticsOf, QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { formatDiagnostic } from '../../../base/diagnostics/format.ts';
import { toDict } from '../../../base/python/data.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { failed, type Outcome } from '../../../engine/context/plan.ts';
import { HostLostError } from '../../../engine/host/host.ts';

/** What one path of many came to. */
export type PathResult<Result> = readonly [name: string, result: Result];

/** Turns an error into a failure of that one path, so that the others go on. */
export async function contained<Result>(work: () => Promise<Result>): Promise<Result | ReturnType<typeof failed>> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof QctlError) || error instanceof HostLostError) throw error;
    return failed(diagnosticsOf(error).map(formatDiagnostic).join('\n'));
  }
}

/** The outcomes of many paths as one, with each path's changes and comment under its name. */
export function combine(parts: readonly PathResult<Outcome>[]): { failed: boolean; changes: PyDict; comment: string } {
  const changed = parts.map(([name, { changes }]) => [name, toDict(changes ?? {})] as const);
  const anyFailed = parts.some(([, outcome]) => outcome.failed);
  const worthTelling = parts.filter(([, outcome]) => outcome.comment && (outcome.failed || !anyFailed));
  return {
    failed: anyFailed,
    changes: new PyDict(changed.filter(([, changes]) => changes.size > 0)),
    comment: worthTelling.map(([name, { comment }]) => `#### ${name} ####\n${comment}`).join('\n\n'),
  };
}
