import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { defineState, inTheSystem } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { packagesOf } from '../../../system/packages/packages.ts';
import { satisfies } from '../../../system/packages/versions.ts';
import { failureOf } from '../../../system/tool.ts';
import { installArgs, reinstallArg, sourcesArg, versionArgs } from '../args.ts';
import { holdChange, holdComment, holdsToChange } from '../holds.ts';
import { installPackages } from '../install.ts';
import { packageFile } from '../package-file.ts';
import { describeRequests, namesOf, requestsOf, type Request } from '../requests.ts';
import type { VersionChanges } from '../transaction.ts';

const args = {
  ...versionArgs,
  ...installArgs,
  sources: sourcesArg,
  reinstall: reinstallArg,
  allow_updates: arg.flag('Accept a version later than the one asked for.'),
  hold: arg.boolean('Hold the packages at their version, or with False release them. dnf 4 needs its plugin for this.'),
  resolve_capabilities: arg.flag('Let a name be one that a package provides, such as `mail-transport-agent`.'),
  pkg_verify: arg.unsupported('Use `reinstall: True` with `unless: rpm -V NAME`.'),
  downloadonly: arg.unsupported('Call pkg.install with downloadonly through module.run.'),
  bypass_file: arg.unsupported('Use `unless` or `creates`.', null),
  bypass_file_contains: arg.unsupported('Use `unless`.', null),
  report_reboot_exit_codes: arg.flag('Has no effect: it is for Windows.', true),
};
type InstalledArgs = ArgValues<typeof args>;

const INSTALLED = { old: '', new: 'installed' };

/** The requests that the host does not meet as it is. */
async function unmet(context: Context, requests: readonly Request[], given: InstalledArgs): Promise<Request[]> {
  const packages = await packagesOf(context);
  const { manager } = packages;
  const { installed } = await packages.inventory();
  const floating = namesOf(requests.filter(({ name, spec }) => spec === 'latest' && installed.has(name)));
  const newer = floating.length > 0 && (await packages.newer(floating, await packages.freshen(given, context.test)));

  const isMet = async ({ name, spec, source }: Request): Promise<boolean> => {
    const provider = given.resolve_capabilities && !installed.has(name) && (await manager.providers(name))[0];
    const versions = installed.get(provider || name);
    if (!versions) return !spec && ((await manager.installedElsewhere?.(name)) ?? false);
    if (spec === 'latest') return !(newer && newer.has(name));
    const wanted = source ? (await packageFile(context, manager, source, given)).version : spec;
    return !wanted || versions.some((version) => satisfies(manager.scheme, version, wanted, given));
  };
  const met = await Promise.all(requests.map(isMet));
  return requests.filter((_request, index) => !met[index]);
}

async function explainMissing(context: Context, missing: readonly Request[]): Promise<string> {
  const { manager } = await packagesOf(context);
  const lines = [`The following packages failed to install/update: ${describeRequests(missing)}`];
  for (const { name } of missing) {
    const [provider] = await manager.providers(name);
    if (provider === undefined || provider === name) continue;
    lines.push(`${name} is provided by ${provider}: name that package, or set resolve_capabilities: True.`);
  }
  return lines.join('\n');
}

async function install(
  context: Context,
  targets: readonly Request[],
  given: InstalledArgs,
): Promise<Outcome & InstallOutcome> {
  const { changes, failure, after } = await installPackages(context, targets, given);
  if (failure) return { failed: true, changes, comment: `${failure}\nCould not install ${describeRequests(targets)}.` };
  const missing = await unmet(context, targets, given);
  if (missing.length > 0) return { failed: true, changes, comment: await explainMissing(context, missing) };
  const { manager } = await packagesOf(context);
  for (const { name } of targets) {
    if (!after.installed.has(name) && (await manager.installedElsewhere?.(name))) changes[name] = INSTALLED;
  }
  return { changes, comment: `The following packages were installed/updated: ${describeRequests(targets)}` };
}

interface InstallOutcome {
  readonly changes: VersionChanges;
  readonly comment: string;
}

/** Adds the holds to what the installation reported. */
async function setHolds(
  context: Context,
  names: string[],
  hold: boolean,
  { changes, comment }: InstallOutcome,
): Promise<Outcome> {
  const { manager } = await packagesOf(context);
  const problem = await failureOf(() => manager.setHold(names, hold));
  if (problem) return failed(`${comment}\n${problem}`, changes);
  const held = holdChange(manager, hold);
  const lines = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join('\n');
  for (const name of names) {
    changes[name] = { old: lines(changes[name]?.old, held.old), new: lines(changes[name]?.new, held.new) };
  }
  return { changes, comment: lines(comment, ...names.map((name) => holdComment(name, hold))) };
}

export const installed = defineState({
  summary: 'Keep packages installed, at a given version if there is one.',
  details:
    'The installed packages are read once a run, and again when their database changes. ' +
    'An argument marked with a package manager has no effect with the others. ' +
    'In dom0, packages come through `qubes-dom0-update`, and `qubes-template-*` through `qvm-template`.',
  args,
  place: inTheSystem,
  async plan(given, context) {
    const { manager } = await packagesOf(context);
    const requests = requestsOf(manager, given);
    if (requests.length === 0) return unchanged('No packages to install provided');
    const { hold = false } = given;
    const targets = given.reinstall ? requests : await unmet(context, requests, given);
    const toHold = await holdsToChange(manager, namesOf(requests), given.hold);
    const versioned = requests.some(({ spec }) => spec) ? ' and are at the desired version' : '';
    const settled = `All specified packages are already installed${versioned}`;
    if (targets.length + toHold.length === 0) return unchanged(settled);

    const planned: VersionChanges = {};
    for (const name of toHold) planned[name] = holdChange(manager, hold);
    for (const { name } of targets) planned[name] = INSTALLED;
    const would = toHold.map((name) => `Package ${name} is set ${hold ? '' : 'not '}to be held.`);
    if (targets.length > 0) {
      would.unshift(`The following packages would be installed/updated: ${namesOf(targets).join(', ')}`);
    }
    const apply = async (): Promise<Outcome> => {
      const report = targets.length > 0 ? await install(context, targets, given) : { changes: {}, comment: settled };
      return 'failed' in report || toHold.length === 0 ? report : setHolds(context, toHold, hold, report);
    };
    return change(planned, apply, { would: would.join('\n') });
  },
});
