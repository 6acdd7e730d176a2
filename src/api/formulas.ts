import { diff as findDifferences } from '../authoring/diff/diff.ts';
import { DIFFERS, type TargetDiff } from '../authoring/diff/differences.ts';
import { QctlError } from '../base/diagnostics/diagnostic.ts';
import { toDict } from '../base/python/data.ts';
import { passesOfCall } from '../dom0/run/passes.ts';
import { passesOfProvision, type Provision } from '../dom0/run/provision.ts';
import { Run } from '../dom0/run/run.ts';
import type { ApplyOptions } from './apply.ts';
import { checkOptions } from './check-options.ts';
import { applyCall, runOptions } from './options.ts';
import { publicResult, type Result } from './results.ts';

export interface ProvisionOptions extends Omit<ApplyOptions, 'sls' | 'dom0Only'> {
  readonly formulas: string | readonly string[];
  /** As `--then`: SLS files for a last pass in dom0. */
  readonly lastPass?: string | readonly string[];
}

/** Without `formulas`, it is for the highstate. */
export interface DiffOptions
  extends Omit<Partial<ProvisionOptions>, 'test' | 'rollback'>, Pick<ApplyOptions, 'dom0Only'> {}

export interface DiffResult {
  /** True only if every target could be compared. */
  readonly ok: boolean;
  readonly differs: boolean;
  readonly targets: readonly TargetDiff[];
  /** Faults of the run as a whole. */
  readonly errors: readonly string[];
}

function requestOf(options: Partial<ProvisionOptions>): Provision {
  const { formulas = [], lastPass = [], saltenv, pillar, test, skipDom0 } = options;
  const { targets, exclude, all, templates, standalones, app } = options;
  return {
    formulas: [formulas].flat(),
    lastPass: [lastPass].flat(),
    keywords: toDict({ saltenv, pillar, test }),
    selection: { targets, exclude, all, templates, standalones, app },
    skipDom0,
  };
}

/** `qctl provision`. A failed state is a result; it rejects only where nothing has been changed. */
export async function provision(options: ProvisionOptions): Promise<Result> {
  checkOptions('provision', options);
  const request = requestOf(options);
  if (request.formulas.length === 0) throw new QctlError("provision() needs the option 'formulas'");
  const given = { ...runOptions(options), keepGoing: options.keepGoing, rollback: options.rollback };
  return publicResult(await Run.with(given, async (run) => run.perform(await passesOfProvision(run, request))));
}

/** `qctl diff`. */
export async function diff(options: DiffOptions = {}): Promise<DiffResult> {
  checkOptions('diff', options);
  const request = requestOf(options);
  const { first, qubes } = passesOfCall(applyCall({}), request);
  if (!options.formulas && options.lastPass) throw new QctlError("diff(): 'lastPass' needs 'formulas'");
  if (!options.formulas && !first && !qubes) throw new QctlError('diff(): without dom0 there is nothing to compare');
  const given = { ...runOptions(options), keepGoing: options.keepGoing, dom0Only: options.dom0Only };
  const { targets, errors, exitCode } = await Run.with(given, (run) => findDifferences(run, request));
  const differs = exitCode === DIFFERS || targets.some(({ status }) => status === 'differs' || status === 'new');
  return { ok: exitCode === 0 || exitCode === DIFFERS, differs, targets, errors };
}
