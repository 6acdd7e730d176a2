import type { Call } from '../context/call.ts';
import type { Context } from '../context/context.ts';
import { QctlErrors, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { InputCheck } from '../inputs/formula-context.ts';
import { allInputsFiles, inputsOfSls } from '../inputs/read.ts';
import { openDom0 } from '../minion/dom0.ts';
import { AdminClient } from '../qubesd/client.ts';
import { findSls, matchSls } from '../sls/names.ts';
import type { Assignment } from '../top/assignment.ts';
import { topPredictor } from '../top/predict.ts';
import { untilAborted } from '../transport/aborts.ts';
import { namedSls } from './calls.ts';
import { Inventory } from './inventory.ts';
import { candidateOf, type QubesPass } from './plan.ts';
import { resultOf } from './result.ts';
import { DOM0, type FleetEvent, type FleetResult, type RunOptions, type TargetOutcome } from './run.ts';
import { selectQubes } from './select.ts';
import { TargetRecord } from './target-record.ts';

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

/** A qube that dom0's pass is yet to make cannot be checked, and is no error here. */
async function existingTargets(inventory: Inventory, { selection }: QubesPass): Promise<string[]> {
  const exclude = selection.exclude?.filter((word) => /[*?[@]/.test(word) || inventory.qubes.has(word));
  const parts = [{ ...selection, targets: [] }, ...(selection.targets ?? []).map((word) => ({ targets: [word] }))];
  const names = new Set<string>();
  for (const part of parts) {
    for (const { name } of await selectQubes(inventory, { ...part, exclude }).catch(() => [])) names.add(name);
  }
  return [...names];
}

async function refusals(options: RunOptions, dom0: Context, pass: QubesPass, last?: Call): Promise<TargetOutcome[]> {
  if ((await allInputsFiles(dom0)).length === 0) return [];
  const inventory = await Inventory.read(new AdminClient(options.site.qubesdSocket));
  const predict = pass.tops && topPredictor(dom0, pass.tops);
  // What a pillar has to say, it says in the run itself.
  const onEvent = (event: FleetEvent): void => (event.type === 'done' ? options.onEvent(event) : undefined);
  const outcomes: TargetOutcome[] = [];

  async function assignedTo(record: TargetRecord): Promise<readonly Assignment[]> {
    const qube = inventory.qubes.get(record.target);
    if (!predict || !qube || record.target === DOM0) return namedSls(record.call, dom0);
    return (await predict(candidateOf(dom0, { qube, record }))).assignments;
  }

  for (const target of [...(await existingTargets(inventory, pass)), ...(last ? [DOM0] : [])]) {
    if (options.stop.aborted) break;
    const record = new TargetRecord(target, last && target === DOM0 ? last : pass.call, { ...options, onEvent });
    // A top or a pillar that does not render is left to the target's own turn: dom0's pass may mend it.
    const [first, ...rest] = await assignedTo(record)
      .then((assigned) => faultsOf(dom0, record, assigned))
      .catch(() => []);
    if (!first) continue;
    options.onEvent({ target, type: 'queued', label: '', klass: inventory.qubes.get(target)?.klass ?? '' });
    outcomes.push(record.finish(record.brokenOff(new QctlErrors([first, ...rest]))));
  }
  return outcomes;
}

/**
 * Before anything changes, checks the inputs of what the later passes are sure to apply: the qubes', and `last` in
 * dom0. Resolves to the result of the whole run if one is wrong.
 */
export async function refuseBadInputs(
  options: RunOptions,
  pass: QubesPass,
  last?: Call,
): Promise<FleetResult | undefined> {
  const { site, settings, stop, kill } = options;
  // Whatever keeps this check from being made is met again, and reported, by the passes themselves.
  const dom0 = await openDom0(site, settings, () => undefined, stop).catch(() => undefined);
  if (!dom0) return undefined;
  const outcomes = await untilAborted(refusals(options, dom0.context, pass, last), kill).catch(() => []);
  await dom0.context.host.close();
  const errors = ['Nothing was applied, as the inputs of a formula are wrong'];
  return outcomes.length > 0 ? resultOf({ outcomes, errors }, options) : undefined;
}
