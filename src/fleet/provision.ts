import type { Call } from '../context/call.ts';
import { QctlError } from '../diagnostics/diagnostic.ts';
import { didYouMean } from '../diagnostics/near-name.ts';
import type { FileServer } from '../fileserver/file-server.ts';
import { openFileServers } from '../fileserver/open.ts';
import { PyDict } from '../render/python/dict.ts';
import { str } from '../render/python/repr.ts';
import { dottedName, pathsOf } from '../sls/names.ts';
import type { TopOptions } from '../top/assign.ts';
import { refuseBadInputs } from './check-inputs.ts';
import { prepareFleet, requireQubesd } from './coordinator.ts';
import { runInDom0 } from './dom0-pass.ts';
import type { QubesPass } from './plan.ts';
import { runInQubes } from './qubes-pass.ts';
import { afterDom0Failed, resultOf, type Tally } from './result.ts';
import { leavesOutDom0, type FleetResult, type RunOptions, type Selection } from './run.ts';

export interface ProvisionRun extends RunOptions {
  /** Dotted names: `vault` is `vault.top` or `vault/init.top`, in the first environment that has one. */
  readonly formulas: readonly string[];
  /** SLS files for a last pass in dom0. */
  readonly lastPass?: readonly string[];
  /** `test=`, `saltenv=`, `pillar=` and the like, for every pass. */
  readonly keywords?: PyDict;
  /** Narrows the qubes that the tops choose from. */
  readonly selection?: Selection;
  readonly skipDom0?: boolean;
  /** Runs once dom0's part has succeeded, before the targets are chosen. */
  readonly afterDom0?: () => Promise<void>;
}

type TopFile = NonNullable<TopOptions['topFiles']>[number];

/** What a provision does, in the order of its passes. */
export interface Passes {
  readonly topFiles: readonly TopFile[];
  readonly qubes: QubesPass;
  readonly last: Call | undefined;
}

async function locate(
  files: FileServer,
  environments: readonly string[],
  name: string,
  kind: 'top' | 'sls',
): Promise<TopFile> {
  const stem = dottedName(name).replaceAll('.', '/');
  const paths = [`${stem}.${kind}`, `${stem}/init.${kind}`];
  for (const saltenv of environments) {
    for (const path of kind === 'sls' ? pathsOf(stem) : paths)
      if (await files.find(saltenv, path)) return { saltenv, path };
  }
  const listings = await Promise.all(environments.map((saltenv) => files.list(saltenv, '')));
  const known = listings.flatMap((listing) => listing.files.filter((path) => path.endsWith(`.${kind}`)));
  const message = `there is no ${paths.join(' or ')} in ${environments.map((each) => `'${each}'`).join(' or ')}`;
  const otherwise = kind === 'top' ? 'A formula names its targets in such a top file.' : undefined;
  throw new QctlError(message, { hint: didYouMean(name, known.map(dottedName)) ?? otherwise });
}

/** Finds every file that was named, so that a slip in the last one is known before anything has changed. */
export async function passesOf(run: ProvisionRun): Promise<Passes> {
  const { formulas, lastPass = [], keywords = new PyDict(), selection = {} } = run;
  requireQubesd(run.site);
  const { files } = openFileServers(run.site, run.settings, () => undefined);
  const given = keywords.get('saltenv') ?? run.settings.get('saltenv');
  const environments = given === null ? await files.environments() : [str(given)];
  const topFiles = await Promise.all(formulas.map((name) => locate(files, environments, name, 'top')));
  // The last pass belongs to the formulas, so their own environment is searched first.
  const nearest = [...new Set([...topFiles.map(({ saltenv }) => saltenv), ...environments])];
  const saltenv = lastPass[0] && (await locate(files, nearest, lastPass[0], 'sls')).saltenv;
  for (const name of lastPass.slice(1)) await locate(files, [saltenv!], name, 'sls');

  const addresses = topFiles.map(({ saltenv, path }) => `salt://${path}?saltenv=${saltenv}`);
  const narrows = [selection.targets?.length, selection.all, selection.templates, selection.standalones, selection.app];
  return {
    topFiles,
    qubes: {
      call: { fn: 'state.top', args: [addresses], keywords },
      selection: narrows.some(Boolean) ? selection : { ...selection, targets: ['*'] },
      tops: { saltenv: given === null ? undefined : str(given), topFiles },
      topsChoose: true,
    },
    last: saltenv
      ? { fn: 'state.apply', args: [[...lastPass]], keywords: keywords.copy().set('saltenv', saltenv) }
      : undefined,
  };
}

/** Applies formulas by their own top files, without enabling those: dom0's part, the qubes', then dom0's last pass. */
export async function provision(run: ProvisionRun): Promise<FleetResult> {
  const { qubes, last } = await passesOf(run);
  await prepareFleet(run);
  const refused = await refuseBadInputs(run, qubes, last);
  if (refused) return refused;
  const tally: Tally = { outcomes: [], errors: [] };
  if (!leavesOutDom0(run)) {
    tally.outcomes.push(await runInDom0(run, qubes.call, { mayMatchNoTop: true }));
    if (tally.outcomes[0]?.verdict === 'error') return afterDom0Failed(tally, run);
  }
  await run.afterDom0?.();
  await runInQubes(run, qubes, tally);
  if (tally.errors.length === 0 && tally.outcomes.every(({ verdict }) => verdict === 'skip')) {
    tally.errors.push(`the top files of ${run.formulas.join(', ')} match nothing here, so nothing was applied`);
  }
  if (last) {
    const goesOn = resultOf(tally, run).exitCode === 0 || (run.keepGoing && !run.stop.aborted);
    if (goesOn) tally.outcomes.push(await runInDom0(run, last));
    else
      tally.errors.push(`${run.lastPass?.join(', ')} was not applied in dom0, as the passes before it did not succeed`);
  }
  return resultOf(tally, run);
}
