import { diagnosticsOf, type Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { listAssumptions, type Assumption } from '../preview/assumptions.ts';
import type { PreviewTarget } from '../preview/preview.ts';
import type { TargetTop } from '../preview/tops.ts';
import type { ReportFinding } from './findings.ts';
import { notChecked } from './rendering.ts';
import { lintStates, type LintProgress } from './states.ts';

export function reportFailure(
  what: string,
  errors: readonly Diagnostic[],
  assumptions: readonly Assumption[],
  report: ReportFinding,
): void {
  const unsure = `${what} without ${listAssumptions(assumptions)}`;
  for (const error of errors) {
    if (assumptions.length === 0) report('error', error);
    else report('note', notChecked(`${unsure}; with a guess`, error));
  }
  if (errors.length === 0 && assumptions.length > 0) report('note', { message: `could not check all of ${unsure}` });
}

export function lintPillar(
  { pillarErrors, pillarAssumptions, unknownToQubesd, warnings }: PreviewTarget,
  report: ReportFinding,
): void {
  const wantsQubes = unknownToQubesd && pillarErrors.some(({ message }) => message.includes("no key 'qubes'"));
  const assumptions = wantsQubes ? [...pillarAssumptions, { what: 'qubesd', word: 'qubes' }] : pillarAssumptions;
  reportFailure('the pillar', pillarErrors, assumptions, report);
  for (const warning of warnings) report('warning', warning);
}

export function lintTop({ errors, assumptions, ignored, entries }: TargetTop, report: ReportFinding): void {
  reportFailure('the top', errors.flatMap(diagnosticsOf), assumptions, report);
  for (const section of ignored) if (!section.harmless) report('warning', section);
  for (const { matched, target, location } of entries) {
    if (matched === undefined) report('note', { message: `could not check whether '${target}' matches`, location });
  }
}

/** What the tops assign, and what they may: the states of an open entry are worth a look too, each by itself. */
export async function lintAssigned(
  progress: LintProgress,
  { target, assignments, entries }: TargetTop,
  report: ReportFinding,
): Promise<void> {
  if (assignments.length > 0) {
    const open = entries.flatMap((entry) => (entry.matched === undefined ? entry.assignments : []));
    await lintStates(progress, target, assignments, open, report);
  }
  for (const entry of entries.filter(({ matched }) => matched === undefined)) {
    const asWarning: ReportFinding = (severity, diagnostic) =>
      severity === 'error'
        ? report('warning', { ...diagnostic, message: `if '${entry.target}' matches: ${diagnostic.message}` })
        : report(severity, diagnostic);
    await lintStates(progress, target, entry.assignments, assignments, asWarning);
  }
}
