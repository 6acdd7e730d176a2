import { setTimeout as sleep } from 'node:timers/promises';
import type { Data } from '../../base/python/data.ts';
import type { Context } from '../../engine/context/context.ts';
import { flags, liveOutput, outputLines, runChecked, runTool } from '../tool.ts';
import { managerOutput } from './failure.ts';
import type {
  InstallAction,
  InstalledPackages,
  PackageManager,
  PackageOptions,
  PackageSelection,
  Versions,
} from './manager.ts';
import { debianScheme } from './versions.ts';

/** How long to wait for another program, such as the daily update timer, to let go of apt's locks. */
export const APT_LOCK_WAIT_SECONDS = 600;
const LOCK_RETRY_SECONDS = 2;

export const APT_INDEX = '/var/lib/apt/lists';

const NO_QUESTIONS = {
  DEBIAN_FRONTEND: 'noninteractive',
  APT_LISTBUGS_FRONTEND: 'none',
  APT_LISTCHANGES_FRONTEND: 'none',
  UCF_FORCE_CONFFOLD: '1',
};

const FETCH_VERDICTS: Readonly<Record<string, boolean | null>> = { Get: true, Hit: null, Ign: false, Err: false };

function indexFlags({ fromrepo, indexFolder }: PackageOptions): string[] {
  const elsewhere = indexFolder ? [`-oDir::State::Lists=${indexFolder}`, `-oDir::Cache=${indexFolder}`] : [];
  return [...flags({ '-t': fromrepo }), ...elsewhere];
}

function transactionFlags(options: PackageOptions): string[] {
  const conffiles = options.force_conf_new ? ['confnew'] : ['confold', 'confdef'];
  return [
    '-y',
    ...conffiles.map((choice) => `-oDPkg::Options::=--force-${choice}`),
    ...indexFlags(options),
    ...flags({
      '--force-yes': options.force_yes,
      '--allow-unauthenticated': options.skip_verify,
      '--allow-downgrades': options.allow_downgrades,
      '--download-only': options.downloadonly,
      '--only-upgrade': options.only_upgrade,
      '--install-recommends': options.install_recommends === true,
      '--no-install-recommends': options.install_recommends === false,
    }),
  ];
}

const upgradeCommand = (options: PackageOptions): string => (options.dist_upgrade ? 'dist-upgrade' : 'upgrade');

export class Apt implements PackageManager {
  readonly format = 'deb';
  readonly scheme = debianScheme;
  readonly repositoryPaths = [
    ...['sources.list', 'sources.list.d', 'trusted.gpg', 'trusted.gpg.d', 'keyrings'].map((name) => `/etc/apt/${name}`),
    '/usr/share/keyrings',
  ];

  constructor(
    private readonly context: Context,
    private readonly architecture: string,
  ) {}

  databasePaths(): Promise<string[]> {
    return Promise.resolve(['/var/lib/dpkg/status', '/var/lib/dpkg/updates']);
  }

  normalize(name: string): string {
    const [bare = name, architecture = ''] = name.split(':');
    return [this.architecture, 'all', 'any'].includes(architecture) ? bare : name;
  }

  async inventory(): Promise<InstalledPackages> {
    const installed = new Map<string, string[]>();
    const unfinished = new Map<string, string[]>();
    const residual = new Map<string, string[]>();
    for (const { name, status, value } of await this.#query('Version')) {
      if (status === 'installed' || status.startsWith('triggers-')) installed.set(name, [value]);
      else if (status === 'config-files') residual.set(name, [value]);
      else if (status !== 'not-installed') unfinished.set(name, [value]);
    }
    return { installed, unfinished, residual };
  }

  async providers(wanted: string): Promise<string[]> {
    const provides = (list: string): boolean => list.split(', ').some((entry) => entry.split(' ')[0] === wanted);
    const rows = await this.#query('Provides');
    return rows.filter(({ status, value }) => status === 'installed' && provides(value)).map(({ name }) => name);
  }

  async owners(path: string): Promise<string[]> {
    const { stdout } = await runTool(this.context.host, ['dpkg-query', '--search', path.replace(/[*?[\\]/g, '\\$&')]);
    const names = /^(?!diversion |local diversion )(.*?): \//m.exec(stdout)?.[1];
    return names?.split(', ').map((name) => this.normalize(name)) ?? [];
  }

  async versionOfFile(path: string): Promise<string> {
    return (await runChecked(this.context.host, ['dpkg-deb', '--field', path, 'Version'])).trim();
  }

  async refresh({ indexFolder, env }: PackageOptions): Promise<Data> {
    const output = await this.#aptGet([...indexFlags({ indexFolder }), 'update'], { env });
    const fetches = [...output.matchAll(/^(Get|Hit|Ign|Err):\d+ (.*?)(?: \[[^\]]*B\])?$/gm)];
    return Object.fromEntries(fetches.map(([, verdict = '', source = '']) => [source, FETCH_VERDICTS[verdict]]));
  }

  async candidates(names: readonly string[], options: PackageOptions): Promise<Map<string, string>> {
    const found = await this.#policy(names, options, /(?<=^ {2}Candidate: )[^(\s]\S*/m);
    return new Map(found.flatMap(([name, [candidate]]) => (candidate ? [[name, candidate]] : [])));
  }

  async versions(names: readonly string[], options: PackageOptions): Promise<Versions> {
    return new Map(await this.#policy(names, options, /(?<=^ (?:\*{3}| {3}) )\S+(?= -?\d+)/gm));
  }

  async upgrades(options: PackageOptions): Promise<Map<string, string>> {
    const argv = ['apt-get', '--just-print', ...indexFlags(options), upgradeCommand(options)];
    const steps = (await runChecked(this.context.host, argv)).matchAll(/^Inst (\S+) (?:\[\S+\] )?\((\S+)/gm);
    return new Map(Array.from(steps, ([, name = '', version = '']) => [this.normalize(name), version]));
  }

  async install(
    action: InstallAction,
    selections: readonly PackageSelection[],
    options: PackageOptions,
  ): Promise<void> {
    const targets = selections.map(({ name, version, file }) => file ?? (version ? `${name}=${version}` : name));
    const how = flags({ '--allow-downgrades': action === 'downgrade', '--reinstall': action === 'reinstall' });
    await this.#aptGet([...transactionFlags(options), ...how, 'install', ...targets], options);
  }

  async remove(
    action: 'remove' | 'purge',
    selections: readonly PackageSelection[],
    options: PackageOptions,
  ): Promise<void> {
    await this.#aptGet(['-y', action, ...selections.map(({ name }) => name)], options);
  }

  async upgrade(names: readonly string[], options: PackageOptions): Promise<void> {
    const command = names.length > 0 ? ['--only-upgrade', 'install', ...names] : [upgradeCommand(options)];
    await this.#aptGet([...transactionFlags(options), ...command], options);
  }

  /** Without the pattern, dpkg leaves out a package that is held and not installed. */
  async holds(): Promise<Set<string>> {
    const selections = await runChecked(this.context.host, ['dpkg', '--get-selections', '*']);
    return new Set(selections.match(/^\S+(?=\s+hold$)/gm)?.map((name) => this.normalize(name)));
  }

  async setHold(names: readonly string[], hold: boolean): Promise<void> {
    await runChecked(this.context.host, ['apt-mark', hold ? 'hold' : 'unhold', ...names]);
  }

  /** What a pattern matches in each package's part of `apt-cache policy`. */
  async #policy(names: readonly string[], options: PackageOptions, wanted: RegExp): Promise<[string, string[]][]> {
    const output = await runChecked(this.context.host, ['apt-cache', '-q', ...indexFlags(options), 'policy', ...names]);
    return output
      .split(/^(?=\S)/m)
      .map((block) => [this.normalize(/^\S+(?=:$)/m.exec(block)?.[0] ?? ''), block.match(wanted) ?? []]);
  }

  /** One field of every package that dpkg knows. */
  async #query(field: string): Promise<{ name: string; status: string; value: string }[]> {
    const format = `\${Package}:\${Architecture}\t\${db:Status-Status}\t\${${field}}\n`;
    return outputLines(await runChecked(this.context.host, ['dpkg-query', '-W', '-f', format])).map((line) => {
      const [name = '', status = '', value = ''] = line.split('\t');
      return { name: this.normalize(name), status, value };
    });
  }

  async #aptGet(args: readonly string[], { env }: PackageOptions): Promise<string> {
    const { host, emit, stop } = this.context;
    const options = { env: { ...env, ...NO_QUESTIONS }, ...liveOutput(this.context) };
    for (let waited = 0; ; waited += LOCK_RETRY_SECONDS) {
      const result = await runTool(host, ['apt-get', '-q', ...args], options);
      const locked = result.status !== 0 && /Could not get lock.*(held by|temporarily unavailable)/.test(result.stderr);
      if (!locked || waited >= APT_LOCK_WAIT_SECONDS || stop.aborted) return managerOutput(result);
      emit({ type: 'output', line: 'Waiting for another program to release the package lock' });
      await sleep(LOCK_RETRY_SECONDS * 1000);
    }
  }
}
