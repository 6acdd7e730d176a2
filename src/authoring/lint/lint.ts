import { diagnosticsOf, QctlError, QctlErrors } from '../../base/diagnostics/diagnostic.ts';
import { formatLocation } from '../../base/diagnostics/format.ts';
import { fnmatch, isGlob } from '../../base/python/fnmatch.ts';
import { unknownEnvironment } from '../../engine/fileserver/unknown-environment.ts';
import { emptyRootsHint } from '../../engine/sls/missing.ts';
import type { Assignment } from '../../engine/top/assignment.ts';
import { formulaTops, topsNamed } from '../preview/formula-tops.ts';
import { locateSls } from '../preview/named-sls.ts';
import type { Preview, PreviewTarget } from '../preview/preview.ts';
import { topsFor, type TargetTop } from '../preview/tops.ts';
import { Findings, type Finding, type ReportFinding } from './findings.ts';
import { FormulaLint, unreadSls } from './formulas.ts';
import { policyLintOf } from './policy.ts';
import { QvmLint } from './qvm.ts';
import { lintStates, type LintProgress } from './states.ts';
import { lintAssigned, lintPillar, lintTop, reportFailure } from './tops.ts';

export interface LintRequest {
  /** Formulas, SLS names or globs. Names joined by commas are one run. With none, the tops and every formula. */
  readonly names: readonly string[];
  readonly targets: readonly string[];
}

export interface LintResult {
  readonly findings: readonly Finding[];
  /** Where nothing was named: the SLS files that no top, include or import led to. */
  readonly unread: readonly string[];
}

/** SLS files that one word of the command line names together. */
interface NamedSlsFiles {
  readonly files: readonly Assignment[];
  readonly byGlob: boolean;
}

async function readNames({ context }: PreviewTarget, words: readonly string[]): Promise<NamedSlsFiles[]> {
  const named: NamedSlsFiles[] = [];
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
  progress: LintProgress,
  { target, assignments }: TargetTop,
  named: readonly NamedSlsFiles[],
  report: ReportFinding,
): Promise<void> {
  const beside = [...assignments, ...named.flatMap(({ files, byGlob }) => (byGlob ? [] : files))];
  const declared = new Map<string, string>();
  for (const { files, byGlob } of named) {
    const { chunks } = await lintStates(progress, target, files, beside, report);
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

/** By the enabled tops: the named SLS files, or all that those assign. */
async function lintSls(
  preview: Preview,
  { names, targets }: LintRequest,
  progress: LintProgress,
  findings: Findings,
): Promise<TargetTop[]> {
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
    if (names.length === 0) await lintAssigned(progress, top, report);
    if (own.length > 0) await lintStates(progress, target, own, top.assignments, report);
    await lintApart(progress, top, apart, report);
  }
  return tops;
}

/** Renders and compiles for each target, and finds all that is wrong. It starts and changes nothing. */
export async function lint(preview: Preview, { names, targets }: LintRequest): Promise<LintResult> {
  if (names.length === 0) await refuseUnknownEnvironment(preview);
  const findings = new Findings();
  const progress = { qvm: new QvmLint(preview.inventory), read: new Set<string>() };
  const formulas = new FormulaLint(preview, targets, progress, findings);
  const known = await formulaTops((await preview.local()).context);
  const sls: string[] = [];
  for (const word of names) {
    const named = topsNamed(known, word);
    if (!named || (await formulas.named(named))) sls.push(word);
  }
  const tops =
    names.length === 0 || sls.length > 0 ? await lintSls(preview, { names: sls, targets }, progress, findings) : [];
  if (names.length === 0) await formulas.all(known.values(), tops);
  await progress.qvm.finish();
  if (
    names.length === 0 &&
    progress.read.size === 0 &&
    tops.every(({ entries, errors }) => errors.length === 0 && entries.every(({ matched }) => matched === false))
  ) {
    findings.add('warning', {
      message: 'no top assigns a state, so none was checked',
      hint: (await emptyRootsHint(preview.dom0.context)) ?? "Name an SLS, or '*' for all.",
    });
  }
  const { context } = preview.dom0;
  await policyLintOf(context)?.finish(preview, names.length === 0, findings.add.bind(findings));
  const unread = names.length + targets.length === 0 ? await unreadSls(preview, progress) : [];
  return { findings: findings.list(preview.secrets.mask), unread };
}
