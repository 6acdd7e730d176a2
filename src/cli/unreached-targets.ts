import { DOM0, type RunResult, type TargetOutcome } from '../dom0/run/events.ts';
import type { CommandLine } from './command-line.ts';

/**
 * A document has no place for an error but under a target. So one that kept the run from every qube, such as an unknown
 * name, goes under each word of `--targets`, or else under dom0 if that has no result.
 */
export function withUnreachedTargets(result: RunResult, line: CommandLine): RunResult {
  const { outcomes, errors, exitCode } = result;
  if (errors.length === 0 || outcomes.some(({ target, verdict }) => target !== DOM0 || verdict === 'error'))
    return result;
  const named = line.list('targets').filter((word) => word !== DOM0);
  const value = errors.map((error) => error.replace(/^qctl: /, ''));
  const unreached = (named.length === 0 && outcomes.length === 0 ? [DOM0] : named).map((target): TargetOutcome => ({
    target,
    verdict: 'error',
    value,
    exitCode,
    notes: [],
    phaseMs: {},
  }));
  return { ...result, outcomes: [...outcomes, ...unreached] };
}
