import { defineState, inTheSystem } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import type { Host } from '../../../engine/host/host.ts';
import type { PackageManager } from '../../../system/packages/manager.ts';
import { packagesOf } from '../../../system/packages/packages.ts';
import { satisfies } from '../../../system/packages/versions.ts';
import { outputLines, runTool } from '../../../system/tool.ts';
import { installArgs, versionArgs } from '../args.ts';
import { installPackages } from '../install.ts';
import { describeRequests, requestsOf, type Request } from '../requests.ts';

/** Where downloads are kept, and how a file's name gives the package and its version. */
const CACHES = {
  deb: { folders: ['/var/cache/apt/archives'], file: /^([^_]+)_([^_]+)_[^_]+\.deb$/ },
  rpm: {
    folders: ['/var/cache/dnf', '/var/cache/libdnf5', '/var/lib/qubes/updates/rpm'],
    file: /^(.+)-([^-]+-[^-]+)\.\w+\.rpm$/,
  },
  pacman: { folders: ['/var/cache/pacman/pkg'], file: /^(.+)-([^-]+-[^-]+)-\w+\.pkg\.tar(?:\.(?!sig)\w+)?$/ },
};

async function cachedVersions(host: Host, { format }: PackageManager): Promise<Map<string, string[]>> {
  const { folders, file } = CACHES[format];
  // find fails over a folder that is missing, and still lists the others.
  const { stdout } = await runTool(host, ['find', ...folders, '-name', 'partial', '-prune', '-o', '-printf', '%f\\n']);
  const versions = new Map<string, string[]>();
  for (const [, name, version] of outputLines(stdout).map((line) => file.exec(line) ?? [])) {
    if (name && version) versions.set(name, [...(versions.get(name) ?? []), version.replace('%3a', ':')]);
  }
  return versions;
}

export const downloaded = defineState({
  summary:
    "Keep packages in the package manager's cache, ready to be installed. One that is installed needs no download.",
  args: { ...installArgs, ...versionArgs },
  place: inTheSystem,
  async plan(given, context) {
    const packages = await packagesOf(context);
    const { manager } = packages;
    const { installed } = await packages.inventory();
    const requests = requestsOf(manager, given);
    const latest = requests.flatMap(({ name, spec }) => (spec === 'latest' ? name : []));
    const newest =
      latest.length > 0 ? await manager.candidates(latest, await packages.freshen(given, context.test)) : undefined;
    const fitting = (versions: ReadonlyMap<string, readonly string[]>, { name, spec }: Request): string | undefined => {
      const wanted = spec === 'latest' ? (newest?.get(name) ?? spec) : spec;
      // The name of an rpm's file has no epoch.
      const matching = { ignore_epoch: manager.format === 'rpm' || given.ignore_epoch };
      return versions.get(name)?.find((version) => !wanted || satisfies(manager.scheme, version, wanted, matching));
    };
    const before = await cachedVersions(context.host, manager);
    const missing = requests.filter((request) => !fitting(before, request) && !fitting(installed, request));
    if (missing.length === 0) return unchanged('All specified packages are already downloaded');
    const list = describeRequests(missing);
    const apply = async (): Promise<Outcome> => {
      const { failure } = await installPackages(context, missing, { ...given, downloadonly: true });
      const after = await cachedVersions(context.host, manager);
      const arrived = missing.filter((request) => fitting(after, request));
      const changes = Object.fromEntries(arrived.map((one) => [one.name, { old: '', new: fitting(after, one) }]));
      if (failure) return failed(`${failure}\nCould not download ${list}.`, changes);
      const absent = describeRequests(missing.filter((request) => !arrived.includes(request)));
      if (absent) return failed(`The following packages are not in the cache: ${absent}`, changes);
      return { changes, comment: `Packages downloaded: ${list}` };
    };
    return change({}, apply, { would: `The following packages would be downloaded: ${list}` });
  },
});
