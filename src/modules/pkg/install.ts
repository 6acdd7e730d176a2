import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { Context } from '../../engine/context/context.ts';
import type { InstallAction, PackageManager, PackageOptions, PackageSelection } from '../../system/packages/manager.ts';
import { packagesOf, type Freshness } from '../../system/packages/packages.ts';
import { satisfies, type Matching } from '../../system/packages/versions.ts';
import { openUnhashed, type SourceOptions } from '../../system/sources.ts';
import { runChecked } from '../../system/tool.ts';
import { packageFile } from './package-file.ts';
import { namesOf, type Request } from './requests.ts';
import { transact, versionText, type Transaction } from './transaction.ts';

export interface InstallOptions extends PackageOptions, Freshness, Matching, SourceOptions {
  readonly reinstall?: boolean;
  readonly update_holds?: boolean;
  readonly debconf?: string;
}

/** rpm keeps several versions of these side by side, so an older one is no downgrade. */
const SIDE_BY_SIDE = /^kernel(-(core|devel|modules|latest|qubes-vm).*)?$/;

/** Turns each request into one exact thing to install. */
async function select(
  context: Context,
  requests: readonly Request[],
  options: InstallOptions,
): Promise<PackageSelection[]> {
  const packages = await packagesOf(context);
  const { manager } = packages;
  const { installed } = await packages.inventory();
  const versioned = namesOf(requests.filter(({ spec }) => spec));
  const bounded = namesOf(requests.filter(({ spec }) => spec && spec !== 'latest'));
  const candidates = versioned.length > 0 ? await manager.candidates(versioned, options) : undefined;
  const offered = bounded.length > 0 ? await manager.versions(bounded, options) : undefined;

  const selectOne = async ({ name, spec, source }: Request): Promise<PackageSelection> => {
    if (source) return { name, ...(await packageFile(context, manager, source, options)) };
    if (!spec) return { name };
    const candidate = candidates?.get(name);
    if (spec === 'latest') return { name, version: candidate };
    const versions = [...new Set([...(offered?.get(name) ?? []), ...(installed.get(name) ?? [])])];
    const matching = { ignore_epoch: options.ignore_epoch };
    // The manager's own choice comes first, so that a range does not pull in a backport.
    const choices = candidate ? [candidate, ...versions] : versions;
    const version = choices.find((choice) => satisfies(manager.scheme, choice, spec, matching));
    if (version) return { name, version };
    throw new QctlError(`no version of ${name} matches '${spec}' (available: ${versions.join(', ') || 'none'})`);
  };
  const selections: PackageSelection[] = [];
  for (const request of requests) selections.push(await selectOne(request));
  return selections;
}

function actionFor(
  { scheme }: PackageManager,
  { name, version }: PackageSelection,
  have: readonly string[] = [],
  reinstall = false,
): InstallAction {
  if (reinstall && have.some((one) => version === undefined || scheme(one, version) === 0)) return 'reinstall';
  const older = version !== undefined && have.length > 0 && have.every((one) => scheme(version, one) < 0);
  return older && !SIDE_BY_SIDE.test(name) ? 'downgrade' : 'install';
}

async function withHoldsLifted(
  manager: PackageManager,
  names: readonly string[],
  allowed: boolean,
  act: () => Promise<void>,
): Promise<void> {
  const holds = names.length > 0 ? await manager.holds() : undefined;
  const held = names.filter((name) => holds?.has(name));
  if (held.length === 0) return act();
  if (!allowed) {
    const hint = 'Set update_holds: True to change them and hold them again.';
    throw new QctlError(`these packages are held: ${held.join(', ')}`, { hint });
  }
  await manager.setHold(held, false);
  try {
    await act();
  } finally {
    await manager.setHold(held, true);
  }
}

/** Installs, upgrades, downgrades or reinstalls, whichever each request calls for. */
export async function installPackages(
  context: Context,
  requests: readonly Request[],
  options: InstallOptions,
): Promise<Transaction> {
  const packages = await packagesOf(context);
  const { manager } = packages;
  const reinstalled: string[] = [];
  const transaction = await transact(packages, async () => {
    const { installed } = await packages.inventory();
    if (!requests.every((request) => manager.bypassesIndex?.(request))) await packages.freshen(options);
    if (options.debconf && manager.format === 'deb') {
      const answers = await openUnhashed(context, options.debconf, options);
      await runChecked(context.host, ['debconf-set-selections'], { stdin: await answers.bytes() });
    }
    // apt refuses even to install a package that is held; dnf installs the version that the hold names.
    const apt = manager.format === 'deb';
    const guarded = namesOf(requests).filter((name) => apt || installed.has(name));
    // A hold hides the other versions from dnf, so they are chosen only once it is lifted.
    await withHoldsLifted(manager, guarded, options.update_holds || apt, async () => {
      const selections = await select(context, requests, options);
      for (const action of ['install', 'downgrade', 'reinstall'] as const) {
        const batch = selections.filter(
          (one) => actionFor(manager, one, installed.get(one.name), options.reinstall) === action,
        );
        if (batch.length > 0) await manager.install(action, batch, options);
        if (action === 'reinstall') reinstalled.push(...namesOf(batch));
      }
    });
  });
  for (const name of reinstalled) {
    const version = versionText(transaction.after.installed, name);
    transaction.changes[name] ??= { old: version, new: version };
  }
  return transaction;
}
