import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import type { FileServer } from '../../engine/fileserver/file-server.ts';
import { dottedName, pathsOf } from '../../engine/sls/names.ts';
import type { TopOptions } from '../../engine/top/assign.ts';
import { leavesOutDom0, type Passes, type QubesPass, type RunScope } from './passes.ts';
import type { Run } from './run.ts';

/** Its selection narrows the qubes that the tops choose from. */
export interface Provision extends RunScope {
  /** Dotted names: `vault` is `vault.top` or `vault/init.top`, in the first environment that has one. */
  readonly formulas: readonly string[];
  /** SLS files for a last pass in dom0. */
  readonly lastPass?: readonly string[];
  /** `test=`, `saltenv=`, `pillar=` and the like, for every pass. */
  readonly keywords?: PyDict;
}

export interface ProvisionPasses extends Passes {
  readonly qubes: QubesPass & { readonly tops: TopOptions };
}

type ProvisionTop = NonNullable<TopOptions['topFiles']>[number];

async function locate(
  files: FileServer,
  environments: readonly string[],
  name: string,
  kind: 'top' | 'sls',
): Promise<ProvisionTop> {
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

/**
 * Applies formulas by their own top files, without enabling those: dom0's part, the qubes', then dom0's last pass.
 * It finds every file that was named, so that a typo in the last one is known before anything has changed.
 */
export async function passesOfProvision(run: Run, request: Provision): Promise<ProvisionPasses> {
  const { formulas, lastPass = [], keywords = new PyDict(), selection = {} } = request;
  const { files, settings } = (await run.dom0()).context;
  const given = keywords.get('saltenv') ?? settings.get('saltenv');
  const environments = given === null ? await files.environments() : [str(given)];
  const topFiles = await Promise.all(formulas.map((name) => locate(files, environments, name, 'top')));
  // The last pass belongs to the formulas, so their own environment is searched first.
  const nearest = [...new Set([...topFiles.map(({ saltenv }) => saltenv), ...environments])];
  const saltenv = lastPass[0] && (await locate(files, nearest, lastPass[0], 'sls')).saltenv;
  for (const name of lastPass.slice(1)) await locate(files, [saltenv!], name, 'sls');

  const addresses = topFiles.map(({ saltenv, path }) => `salt://${path}?saltenv=${saltenv}`);
  const call = { fn: 'state.top', args: [addresses], keywords };
  const lastCall = {
    fn: 'state.apply',
    args: [[...lastPass]],
    keywords: keywords.copy().set('saltenv', saltenv ?? null),
  };
  const narrows = [selection.targets?.length, selection.all, selection.templates, selection.standalones, selection.app];
  return {
    first: leavesOutDom0(request) ? undefined : call,
    qubes: {
      call,
      selection: await run.withFailedNamed(narrows.some(Boolean) ? selection : { ...selection, targets: ['*'] }),
      tops: { saltenv: given === null ? undefined : str(given), topFiles },
      topsChoose: true,
    },
    last: saltenv ? { call: lastCall, title: lastPass.join(', ') } : undefined,
    ifNothingMatches: `the top files of ${formulas.join(', ')} match nothing here, so nothing was applied`,
  };
}
