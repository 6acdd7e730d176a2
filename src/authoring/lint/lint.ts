import { diagnosticsOf, QctlError, QctlErrors, type Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { formatLocation } from '../../base/diagnostics/format.ts';
import { fnmatch, isGlob } from '../../base/python/fnmatch.ts';
import { unknownEnvironment } from '../../engine/fileserver/unknown-environment.ts';
import { emptyRootsHint } from '../../engine/sls/missing.ts';
import type { Assignment } from '../../engine/top/assignment.ts';
import { listAssumptions, type Assumption } from '../preview/assumptions.ts';
import { locateSls } from '../preview/named-sls.ts';
import type { Preview, PreviewTarget } from '../preview/preview.ts';
import { topsFor, type TargetTop } from '../preview/tops.ts';
import { Findings, type Finding, type ReportFinding } from './findings.ts';
import { policyLintOf } from './policy.ts';
import { notChecked } from './rendering.ts';
import { lintStates } from './states.ts';

export interface LintRequest {
  /** SLS names or globs. Names joined by commas are linted as one run. With none, all that the tops assign. */
  readonly names: readonly string[];
  readonly targets: readonly string[];
}

/** SLS files that one word of the command line names together. */
interface Named {
  readonly files: readonly Assignment[];
  readonly byGlob: boolean;
}

function reportFailure(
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

function lintPillar(
  { pillarErrors, pillarAssumptions, unknownToQubesd, warnings }: PreviewTarget,
  report: ReportFinding,
): void {
  const wantsQubes = unknownToQubesd && pillarErrors.some(({ message }) => message.includes("no key 'qubes'"));
  const assumptions = wantsQubes ? [...pillarAssumptions, { what: 'qubesd', word: 'qubes' }] : pillarAssumptions;
  reportFailure('the pillar', pillarErrors, assumptions, report);
  for (const warning of warnings) report('warning', warning);
}

function lintTop({ errors, assumptions, ignored, entries }: TargetTop, report: ReportFinding): void {
  reportFailure('the top', errors.flatMap(diagnosticsOf), assumptions, report);
  for (const section of ignored) if (!section.harmless) report('warning', section);
  for (const { matched, target, location } of entries) {
    if (matched === undefined) report('note', { message: `could not check whether '${target}' matches`, location });
  }
}

/** What the tops assign, and what they may: the states of an open entry are worth a look too, each by itself. */
async function lintAssigned({ target, assignments, entries }: TargetTop, report: ReportFinding): Promise<void> {
  if (assignments.length > 0) {
    const open = entries.flatMap((entry) => (entry.matched === undefined ? entry.assignments : []));
    await lintStates(target, assignments, open, report);
  }
  for (const entry of entries.filter(({ matched }) => matched === undefined)) {
    const asWarning: ReportFinding = (severity, diagnostic) =>
      severity === 'error'
        ? report('warning', { ...diagnostic, message: `if '${entry.target}' matches: ${diagnostic.message}` })
        : report(severity, diagnostic);
    await lintStates(target, entry.assignments, assignments, asWarning);
  }
}

async function readNames({ context }: PreviewTarget, words: readonly string[]): Promise<Named[]> {
  const named: Named[] = [];
  for (const word of words) {
    const parts = word.split(',').filter(Boolean);
    if (parts.length === 0) throw new QctlError(`'${word}' names no SLS`, { hint: "Name one, or '*' for all." });
    const files = (await Promise.all(parts.map((part) => locateSls(context, part)))).flat();
    if (parts.length > 1) named.push({ files, byGlob: false });
    else named.push(...files.map((file) => ({ files: [file], byGlob: isGlob(word) })));
  }
  return named;
}

/** The named files as this target's top assigns them, which settles their environment. */
const assignedOf = ({ assignments }: TargetTop, files: readonly Assignment[]): Assignment[] =>
  files.flatMap(({ sls }) =>
    assignments.filter((given) => fnmatch(sls, given.sls)).map((given) => ({ ...given, sls })),
  );

/** Files that no top puts in one run are linted one by one, and an ID that two of them share is only a warning. */
async function lintApart(
  { target, assignments }: TargetTop,
  named: readonly Named[],
  report: ReportFinding,
): Promise<void> {
  const beside = [...assignments, ...named.flatMap(({ files, byGlob }) => (byGlob ? [] : files))];
  const declared = new Map<string, string>();
  for (const { files, byGlob } of named) {
    const { chunks } = await lintStates(target, files, beside, report);
    for (const { id, location } of byGlob ? [] : chunks) {
      const here = location ? formatLocation(location) : '';
      const first = declared.get(id) ?? here;
      declared.set(id, first);
      const message = `conflicting IDs: '${id}' is also declared at ${first}`;
      if (first !== here) report('warning', { message, location, hint: 'These files cannot be applied in one run.' });
    }
  }
}

/** A run takes such an environment for an empty one, in which lint would find nothing wrong. */
async function refuseUnknownEnvironment({ options, dom0: { context } }: Preview): Promise<void> {
  const { saltenv = context.settings.string('saltenv') } = options;
  const unknown = saltenv && (await unknownEnvironment(context.files, 'saltenv', saltenv));
  if (unknown) throw new QctlErrors([unknown]);
}

/** Renders and compiles for each target, and finds all that is wrong. It starts and changes nothing. */
export async function lint(preview: Preview, { names, targets }: LintRequest): Promise<Finding[]> {
  if (names.length === 0) await refuseUnknownEnvironment(preview);
  const findings = new Findings();
  const tops = await topsFor(preview, targets);
  const named = tops[0] ? await readNames(tops[0].target, names) : [];
  const unassigned = named.filter(({ files }) => tops.every((top) => assignedOf(top, files).length < files.length));
  for (const top of tops) {
    const { target } = top;
    const report: ReportFinding = (severity, diagnostic) => findings.add(severity, diagnostic, target.name);
    const own = named.flatMap(({ files }) => assignedOf(top, files));
    const notOwn = named.filter(({ files }) => assignedOf(top, files).length < files.length);
    const apart = targets.length > 0 ? notOwn : top === tops[0] ? unassigned : [];
    if (names.length > 0 && own.length + apart.length === 0) continue;
    if (names.length === 0) lintTop(top, report);
    else
      reportFailure('the top', top.errors.flatMap(diagnosticsOf), top.errors.length > 0 ? top.assumptions : [], report);
    if (top === tops[0] || own.length + apart.length + top.assignments.length > 0) lintPillar(target, report);
    if (names.length === 0) await lintAssigned(top, report);
    if (own.length > 0) await lintStates(target, own, top.assignments, report);
    await lintApart(top, apart, report);
  }
  if (
    names.length === 0 &&
    tops.every(({ entries, errors }) => errors.length === 0 && entries.every(({ matched }) => matched === false))
  ) {
    findings.add('warning', {
      message: 'no top assigns a state, so none was checked',
      hint: (await emptyRootsHint(preview.dom0.context)) ?? "Name an SLS, or '*' for all.",
    });
  }
  const { context } = preview.dom0;
  await policyLintOf(context)?.finish(preview, names.length === 0, findings.add.bind(findings));
  return findings.list(preview.secrets.mask);
}
