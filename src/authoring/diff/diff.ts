import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { PyDict } from '../../base/python/dict.ts';
import { Inventory } from '../../dom0/plan/inventory.ts';
import { planQubes } from '../../dom0/plan/plan.ts';
import type { AccessChanges } from '../../dom0/policy/changes.ts';
import { pillarRequestOf, topsOf } from '../../dom0/run/calls.ts';
import { DOM0, type TargetOutcome } from '../../dom0/run/events.ts';
import { passesOfCall, type Passes } from '../../dom0/run/passes.ts';
import { passesOfProvision, type Provision } from '../../dom0/run/provision.ts';
import type { Run } from '../../dom0/run/run.ts';
import type { Call } from '../../engine/context/call.ts';
import { Preview } from '../preview/preview.ts';
import { changedAccess } from './access.ts';
import { DIFFERS, type Differences, type TargetDiff } from './differences.ts';
import { withDrift } from './drift.ts';
import { asNewQube } from './new-qube.ts';
import type { Fleets } from './qubes.ts';
import { targetDiff } from './target.ts';

/** With no formula, it is for the highstate. */
export type DiffRequest = Provision;

async function passesOfDiff(run: Run, request: DiffRequest): Promise<Passes> {
  const keywords = (request.keywords ?? new PyDict()).copy().set('test', true).set('diff', true);
  if (request.formulas.length === 0) return passesOfCall({ fn: 'state.apply', args: [], keywords }, request);
  const passes = await passesOfProvision(run, { ...request, keywords });
  if (!run.options.dom0Only) return passes;
  if (passes.last) throw new QctlError('a last pass follows the qubes, and there are none with --dom0-only');
  return { first: passes.first };
}

async function fleetsOf(run: Run): Promise<Fleets> {
  const foreseen: Fleets['foreseen'] = run.forecast?.qubes ?? new Map<string, null>();
  return { foreseen, now: foreseen.size > 0 ? (await Inventory.read(run.admin)).qubes : new Map() };
}

/** Where no qube is selected, those that dom0 would create are still shown with their states. */
async function newQubesOf(run: Run, call: Call, { now, foreseen }: Fleets): Promise<TargetOutcome[]> {
  const targets = [...foreseen].flatMap(([name, qube]) => (qube && !now.has(name) ? [name] : []));
  if (targets.length === 0) return [];
  const { skipped } = await planQubes(run, { call, selection: { targets }, tops: topsOf(call), topsChoose: true });
  return skipped.map(({ record, reason, wouldGet }) => ({ ...record.skip(reason), wouldGet }));
}

async function previewOf(run: Run, call: Call): Promise<Preview> {
  const { pillarenv, override } = pillarRequestOf(call, run.options.settings);
  return Preview.open(await run.foreseenDom0(), { saltenv: topsOf(call)?.saltenv, pillarenv, pillar: override });
}

/** A state that always runs is a difference after all if it changes a call. */
function withAccess(dom0: TargetDiff, access: AccessChanges): TargetDiff {
  return { ...dom0, ...access, status: dom0.status === 'same' && access.calls.length > 0 ? 'differs' : dom0.status };
}

/** A dry run, told as what would change. Afterwards `run.forecast` has dom0 as that would be. */
export async function diff(run: Run, request: DiffRequest): Promise<Differences> {
  const passes = await passesOfDiff(run, request);
  const result = await run.perform(passes);
  const [call, fleets] = [passes.first ?? passes.qubes?.call, await fleetsOf(run)];
  const unselected =
    call && !passes.qubes && request.formulas.length === 0 && result.exitCode === 0
      ? await newQubesOf(run, call, fleets)
      : [];
  const outcomes = [...result.outcomes, ...unselected];
  const names = [...new Set(outcomes.map(({ target }) => target))].sort();

  const targets: TargetDiff[] = [];
  let opened: Promise<Preview> | undefined;
  const preview = (): Promise<Preview> => (opened ??= previewOf(run, call!));
  for (const name of [...names.filter((each) => each === DOM0), ...names.filter((each) => each !== DOM0)]) {
    const own = outcomes.filter(({ target }) => target === name);
    const [found, wouldGet] = [await withDrift(run, targetDiff(name, own, fleets)), own[0]?.wouldGet];
    const mayGrant =
      name === DOM0 &&
      (found.status !== 'same' || found.always.length > 0) &&
      found.status !== 'skipped' &&
      !run.options.dom0Only;
    if (mayGrant) targets.push(withAccess(found, await changedAccess(run, preview)));
    else targets.push(wouldGet && call ? await asNewQube(found, wouldGet, await preview()) : found);
  }
  const has = (...statuses: TargetDiff['status'][]): boolean => targets.some(({ status }) => statuses.includes(status));
  const failure = result.exitCode === DIFFERS ? 1 : result.exitCode || Number(has('failed'));
  const exitCode = failure || (has('differs', 'new') ? DIFFERS : 0);
  return { targets, errors: result.errors, exitCode };
}
