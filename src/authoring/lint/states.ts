import type { Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { fnmatch } from '../../base/python/fnmatch.ts';
import { checkRequisites } from '../../engine/apply/check.ts';
import { isDangling, type Dangling } from '../../engine/compile/problems.ts';
import type { Assignment } from '../../engine/top/assignment.ts';
import type { PreviewTarget } from '../preview/preview.ts';
import { survey, type Survey } from '../preview/survey.ts';
import { lintArguments, misdirected } from './arguments.ts';
import { renderFileTemplate } from './file-template.ts';
import type { ReportFinding, Severity } from './findings.ts';
import { policyLintOf } from './policy.ts';
import type { QvmLint } from './qvm.ts';
import { notChecked, reportRendering } from './rendering.ts';
import { lintSources } from './sources.ts';

/** An ID that is put together while rendering, or an include that may bring any other. */
const OPEN_ENDED = /^(include:|(\S.*)?\{\{)/m;
const COMPUTED_NAME = /- name:.*\{\{/;

/** The SLS that did not render, or only with a guess, and that may hold the state which a requisite names. */
async function possibleHome(
  { context }: PreviewTarget,
  { files, renderings }: Survey,
  { reference, location }: Dangling,
): Promise<string | undefined> {
  for (const [sls, file] of files) {
    const rendering = renderings.get(sls);
    const rendered = rendering?.errors.length === 0;
    if (rendered && rendering.assumptions.length === 0) continue;
    if (reference.module === 'sls' && fnmatch(sls, reference.name)) return sls;
    const lines = (await context.files.read(file)).toString().split('\n');
    const text = lines.filter((_, index) => file.source !== location?.file || index + 1 !== location.line).join('\n');
    const mayName = COMPUTED_NAME.test(text) && text.includes(`${reference.module}.`);
    if (mayName || text.includes(reference.name) || OPEN_ENDED.test(text)) return sls;
  }
  return undefined;
}

/** What is wrong with the states as a whole, rather than with one of them. */
function relationsOf({ context }: PreviewTarget, { errors, warnings, chunks }: Survey): [Severity, Diagnostic][] {
  const ofRequisites = checkRequisites(chunks, context.settings.strings('disabled_requisites'));
  // A requisite on an ID that is malformed only repeats that error.
  const followsOn = (fault: Diagnostic): boolean =>
    isDangling(fault) &&
    errors.some((error) => !isDangling(error) && error.message.startsWith(`ID '${fault.reference.name}'`));
  return [
    ...[...errors, ...ofRequisites]
      .filter((fault) => !followsOn(fault))
      .map((error): [Severity, Diagnostic] => ['error', error]),
    ...warnings.map((warning): [Severity, Diagnostic] => ['warning', warning]),
  ];
}

/** Turns an error in a file that was rendered with a guess into a note, unless it holds whatever the guess. */
function cautious(
  target: PreviewTarget,
  { renderings }: Survey,
  report: ReportFinding,
  holds: (error: Diagnostic) => boolean,
): ReportFinding {
  const guessed = [...renderings.values()].filter(({ assumptions }) => assumptions.length > 0);
  const files = new Set(guessed.flatMap(({ sources }) => sources.map((source) => source.locate(0).file)));
  const pillarIsSure = target.pillarErrors.length + target.pillarAssumptions.length === 0;
  return (severity, diagnostic) => {
    const file = diagnostic.location?.file ?? '';
    const unsure = (files.has(file) && !holds(diagnostic)) || (!pillarIsSure && file.endsWith('/inputs.yaml'));
    if (severity === 'error' && unsure) report('note', notChecked('this, which rests on a guess', diagnostic));
    else report(severity, diagnostic);
  };
}

const isSpelledOut = ({ location }: Diagnostic): boolean =>
  /^[^{]*:\s*[^{\s][^{]*$|^\s*[\w.]+:?\s*$/.test(location?.sourceLine ?? '');

/** What one `lint` gathers over all its targets. */
export interface LintProgress {
  readonly qvm: QvmLint;
  /** The files that have been read, by their sources. */
  readonly read: Set<string>;
}

/** Lints SLS files as one run. A requisite may also be met by the files `beside` them, which are not linted. */
export async function lintStates(
  progress: LintProgress,
  target: PreviewTarget,
  assignments: readonly Assignment[],
  beside: readonly Assignment[],
  report: ReportFinding,
): Promise<Survey> {
  const found = await survey(target, assignments);
  for (const [sls, rendering] of found.renderings) reportRendering(sls, rendering, report);

  const ifSure = cautious(target, found, report, () => false);
  const ifSpelledOut = cautious(target, found, report, isSpelledOut);
  for (const chunk of found.chunks) {
    lintArguments(target.context, chunk, ifSpelledOut);
    for (const error of misdirected(target.context, chunk)) ifSure('error', error);
    const source = await lintSources(target.context, chunk, ifSpelledOut);
    if (source) progress.read.add(source.file.source);
    const template = source && (await renderFileTemplate(target, chunk, source));
    const inherited = found.renderings.get(chunk.sls ?? '')?.assumptions ?? [];
    const assumptions = [...(template?.assumptions ?? []), ...(template?.errors.length ? inherited : [])];
    if (template) reportRendering(source.file.path, { ...template, assumptions }, report);
  }

  for (const { source } of found.files.values()) progress.read.add(source);
  for (const { sources } of found.renderings.values()) for (const one of sources) progress.read.add(one.locate(0).file);
  if (target.isDom0) progress.qvm.states(found, ifSpelledOut, () => survey(target, beside));
  await policyLintOf(target.context)?.states(target, found, ifSure);

  const relations = relationsOf(target, found);
  const widens = beside.length > 0 && relations.some(([, fault]) => isDangling(fault));
  const whole = widens ? await survey(target, [...assignments, ...beside]) : found;
  const unmet = new Set((widens ? relationsOf(target, whole) : relations).map(([, { message }]) => message));
  for (const [severity, fault] of relations) {
    if (!isDangling(fault)) ifSure(severity, fault);
    else if (unmet.has(fault.message)) {
      const home = await possibleHome(target, whole, fault);
      if (home !== undefined) report('note', notChecked(`this without all of ${home}`, fault));
      else ifSpelledOut(severity, fault);
    }
  }
  return found;
}
