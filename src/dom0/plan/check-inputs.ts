import { untilAborted } from '../../base/async/aborts.ts';
import { QctlErrors, type Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import type { Call } from '../../engine/context/call.ts';
import type { Context } from '../../engine/context/context.ts';
import { Memo } from '../../engine/context/memo.ts';
import { InputCheck } from '../../engine/inputs/formula-context.ts';
import { allInputsFiles, inputsOfSls } from '../../engine/inputs/read.ts';
import { findSls, matchSls } from '../../engine/sls/names.ts';
import type { Assignment } from '../../engine/top/assignment.ts';
import { resultOf } from '../report/result.ts';
import { TargetRecord } from '../report/target-record.ts';
import { appliesStates, namedSls } from '../run/calls.ts';
import { DOM0, type RunEvent, type RunResult, type TargetOutcome } from '../run/events.ts';
import type { Passes, QubesPass } from '../run/passes.ts';
import type { Run } from '../run/run.ts';
import { Inventory } from './inventory.ts';
import { candidateOf } from './plan.ts';
import { topPredictor } from './predict.ts';
import { existingTargets } from './select.ts';

/** The pillar is rendered only for a target that has inputs. */
async function faultsOf(dom0: Context, record: TargetRecord, assigned: readonly Assignment[]): Promise<Diagnostic[]> {
  const faults: Diagnostic[] = [];
  let check: InputCheck | undefined;
  for (const { saltenv, sls: pattern } of assigned) {
    for (const sls of await matchSls(dom0, saltenv, pattern)) {
      const inputs = await inputsOfSls(dom0, saltenv, sls).catch(() => undefined);
      if (inputs?.length === 0 || !(await findSls(dom0, saltenv, sls))) continue;
      check ??= new InputCheck({ ...dom0, pillar: await record.pillar(dom0) }, (fault) => faults.push(fault));
      await check.passes(saltenv, sls);
    }
  }
  return faults;
}

async function refusals(run: Run, pass: QubesPass, last?: Call): Promise<TargetOutcome[]> {
  // What a pillar has to say, it says in the run itself.
  const dom0 = { ...(await run.dom0()).context, emit: () => undefined, memo: new Memo() };
  const quiet = {
    options: run.options,
    emit: (event: RunEvent) => (event.type === 'done' ? run.emit(event) : undefined),
  };
  if ((await allInputsFiles(dom0)).length === 0) return [];
  const inventory = await Inventory.read(run.admin);
  const predict = pass.tops && topPredictor(dom0, pass.tops);
  const outcomes: TargetOutcome[] = [];

  async function assignedTo(record: TargetRecord): Promise<readonly Assignment[]> {
    const qube = inventory.qubes.get(record.target);
    if (!predict || !qube || record.target === DOM0) return namedSls(record.call, dom0);
    return (await predict(candidateOf(dom0, { qube, record }))).assignments;
  }

  for (const target of [...(await existingTargets(inventory, pass.selection)), ...(last ? [DOM0] : [])]) {
    if (run.options.stop.aborted) break;
    const record = new TargetRecord(target, last && target === DOM0 ? last : pass.call, quiet);
    // A top or a pillar that does not render is left to the target's own turn: dom0's pass may mend it.
    const [first, ...rest] = await assignedTo(record)
      .then((assigned) => faultsOf(dom0, record, assigned))
      .catch(() => []);
    if (!first) continue;
    run.emit({ target, type: 'queued', label: '', klass: inventory.qubes.get(target)?.klass ?? '' });
    outcomes.push(record.finish(record.brokenOff(new QctlErrors([first, ...rest]))));
  }
  return outcomes;
}

/**
 * Before anything changes, checks the inputs of what the later passes are sure to apply. Resolves to the result of the
 * whole run if one is wrong.
 */
export async function refuseBadInputs(run: Run, { qubes, last }: Passes): Promise<RunResult | undefined> {
  if (!qubes || !appliesStates(qubes.call)) return undefined;
  // Whatever keeps this check from being made is met again, and reported, by the passes themselves.
  const outcomes = await untilAborted(refusals(run, qubes, last?.call), run.options.kill).catch(() => []);
  const errors = ['Nothing was applied, as the inputs of a formula are wrong'];
  return outcomes.length > 0 ? resultOf({ outcomes, errors }, run.options) : undefined;
}
