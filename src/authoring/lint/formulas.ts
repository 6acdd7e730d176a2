import { formatLocation } from '../../base/diagnostics/format.ts';
import { findSls, listSls } from '../../engine/sls/names.ts';
import type { Assignment } from '../../engine/top/assignment.ts';
import type { FormulaTop } from '../preview/formula-tops.ts';
import { searchedEnvironments } from '../preview/named-sls.ts';
import type { Preview, PreviewTarget } from '../preview/preview.ts';
import { isStock } from '../preview/stock-formulas.ts';
import { exampleTarget, topsFor, type TargetTop } from '../preview/tops.ts';
import type { Findings, ReportFinding } from './findings.ts';
import { lintStates, type LintProgress } from './states.ts';
import { lintAssigned, lintPillar, lintTop } from './tops.ts';

const keyOf = ({ name }: PreviewTarget, { saltenv, sls }: Assignment): string => `${name} ${saltenv}:${sls}`;

/** A pillar's folder may lie in a file root. */
async function isPillar({ dom0 }: Preview, path: string, source: string): Promise<boolean> {
  const files = dom0.context.dom0!.pillarFiles;
  for (const saltenv of await files.environments()) {
    for (const root of (await files.describe(saltenv)).sources) {
      if (source.startsWith(`${root}/`) && source !== `${root}/${path}`) return true;
    }
  }
  return /(^|\/)pillar[./]/.test(path);
}

/** Lints formulas by their own tops, as `provision` reads them. */
export class FormulaLint {
  /** What has been linted for each target. */
  readonly #done = new Set<string>();

  constructor(
    private readonly preview: Preview,
    private readonly targets: readonly string[],
    private readonly progress: LintProgress,
    private readonly findings: Findings,
  ) {}

  /** Resolves to whether the same names are also those of SLS files that these tops did not lead to. */
  async named(formulas: readonly FormulaTop[]): Promise<boolean> {
    this.#done.clear();
    await this.#lint(formulas);
    const { context } = await this.preview.local();
    const files = await Promise.all(formulas.map(({ saltenv, name }) => findSls(context, saltenv, name)));
    if (files.every((file) => file && !this.progress.read.has(file.source))) return true;
    const message = `the top of ${formulas.map(({ name }) => name).join(', ')} assigns nothing here, so nothing was checked`;
    if (this.#done.size === 0) this.findings.add('warning', { message, location: { file: formulas[0]!.source } });
    return false;
  }

  /** Every formula of the user's, but for what the enabled tops have had linted already. */
  async all(formulas: Iterable<FormulaTop>, enabled: readonly TargetTop[]): Promise<void> {
    for (const { target, assignments } of enabled) this.#isNew(target, assignments);
    for (const formula of formulas) {
      if (!formula.isStock && !(await isPillar(this.preview, formula.path, formula.source)))
        await this.#lint([formula]);
    }
  }

  #isNew(target: PreviewTarget, assignments: readonly Assignment[]): boolean {
    const before = this.#done.size;
    for (const assignment of assignments) this.#done.add(keyOf(target, assignment));
    return this.#done.size > before;
  }

  #reportFor({ name }: PreviewTarget): ReportFinding {
    return (severity, diagnostic) => this.findings.add(severity, diagnostic, name);
  }

  async #lint(formulas: readonly FormulaTop[]): Promise<void> {
    const tops = await topsFor(this.preview, this.targets, formulas);
    for (const top of tops) {
      const report = this.#reportFor(top.target);
      lintTop(top, report);
      const possible = top.entries.flatMap(({ matched, assignments }) => (matched === false ? [] : assignments));
      if (!this.#isNew(top.target, possible)) continue;
      lintPillar(top.target, report);
      await lintAssigned(this.progress, top, report);
    }
    if (this.targets.length === 0) await this.#lintUnmatched(tops);
  }

  /** An entry may be for qubes that dom0's part is yet to make or tag, so a made-up one gets its states. */
  async #lintUnmatched(tops: readonly TargetTop[]): Promise<void> {
    const entries = tops.flatMap((top) => top.entries);
    const placeOf = ({ target, location }: (typeof entries)[number]): string => `${target} ${formatLocation(location)}`;
    const met = new Set(entries.filter(({ matched }) => matched !== false).map(placeOf));
    for (const entry of tops[0]?.entries.filter((each) => !met.has(placeOf(each))) ?? []) {
      const target = await this.preview.target(exampleTarget(entry));
      if (this.#isNew(target, entry.assignments))
        await lintStates(
          this.progress,
          target,
          entry.assignments,
          entries.flatMap((each) => each.assignments),
          this.#reportFor(target),
        );
    }
  }
}

/** The user's SLS files that lint did not come to. */
export async function unreadSls(preview: Preview, { read }: LintProgress): Promise<string[]> {
  const { context } = await preview.local();
  const unread = new Set<string>();
  for (const saltenv of await searchedEnvironments(context)) {
    for (const sls of await listSls(context, saltenv)) {
      const file = sls === 'top' ? undefined : await findSls(context, saltenv, sls);
      if (!file || read.has(file.source) || isStock(context.settings, file.source)) continue;
      if (!(await isPillar(preview, file.path, file.source))) unread.add(sls);
    }
  }
  return [...unread].sort();
}
