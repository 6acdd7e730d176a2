import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { Data } from '../../base/python/data.ts';
import type { Context } from '../../engine/context/context.ts';
import { flags, liveOutput, outputLines, runChecked, runTool, type ToolResult } from '../tool.ts';
import { managerOutput } from './failure.ts';
import type {
  InstallAction,
  InstalledPackages,
  PackageManager,
  PackageOptions,
  PackageSelection,
  Versions,
} from './manager.ts';
import { rpmScheme } from './versions.ts';

const ARCHITECTURE = /\.(noarch|x86_64|i[3-6]86|aarch64|armv7hl|ppc64le|s390x|riscv64)$/;
const VERSION_FORMAT = '%|EPOCH?{%{EPOCH}:}|%{VERSION}-%{RELEASE}';
const UPDATES_EXIST = 100;

const ALL_ADVISORIES = ['--security', '--bugfix', '--enhancement', '--newpackage'];

/** Whether a flag of `upgrade` bears on which upgrades there are. */
const isFilter = (flag: string): boolean =>
  /^--(advisor|bz|cve|sec-?severity|bugfix|enhancement|newpackage|releasever|repoid|excludepkgs)/.test(flag);

const newest = (found: Versions): Map<string, string> =>
  new Map(Array.from(found, ([name, versions]) => [name, versions.at(-1) ?? '']));

const withoutZeroEpoch = (version: string): string => version.replace(/^0:/, '');

/** Each value is joined to its option with `=`, the one form that qubes-dom0-update accepts too. */
function repositoryFlags(options: PackageOptions): string[] {
  const { fromrepo, indexFolder, disableexcludes } = options;
  const joined = (flag: string, values: readonly string[] = []): string[] => values.map((one) => `--${flag}=${one}`);
  return [
    ...joined('disablerepo', fromrepo ? ['*'] : options.disablerepo),
    ...joined('enablerepo', fromrepo ? [fromrepo] : options.enablerepo),
    ...joined('exclude', options.exclude),
    ...joined('setopt', options.setopt),
    ...joined('setopt', disableexcludes ? [`disable_excludes=${disableexcludes}`] : []),
    ...joined('setopt', indexFolder ? [`cachedir=${indexFolder}`, `logdir=${indexFolder}`] : []),
  ];
}

/** dnf wants the version between a name and its architecture. */
function specOf({ name, version, file }: PackageSelection): string {
  if (file !== undefined || version === undefined) return file ?? name;
  return `${name.replace(ARCHITECTURE, '')}-${version}${ARCHITECTURE.exec(name)?.[0] ?? ''}`;
}

/** One call of dnf. dnf 5 wants a command's own flags after the command, which dnf 4 accepts as well. */
export interface DnfCall {
  readonly general: readonly string[];
  readonly command: string;
  readonly flags?: readonly string[];
  readonly operands?: readonly string[];
}

const lacksCommand = ({ stderr }: ToolResult): boolean => /No such command|Unknown argument "versionlock"/.test(stderr);

/** dnf 4 and dnf 5. */
export class Dnf implements PackageManager {
  readonly format = 'rpm';
  readonly scheme = rpmScheme;
  readonly repositoryPaths = ['/etc/yum.repos.d', '/etc/dnf/dnf.conf', '/etc/dnf/vars', '/etc/dnf/repos.override.d'];

  constructor(
    protected readonly context: Context,
    private readonly program: 'dnf' | 'dnf5',
  ) {}

  async databasePaths(): Promise<string[]> {
    return outputLines(await runChecked(this.context.host, ['rpm', '--eval', '%{_dbpath}']));
  }

  normalize(name: string): string {
    const architecture = ARCHITECTURE.exec(name)?.[1];
    const native = architecture === 'noarch' || architecture === this.context.host.facts.machine;
    return native ? name.replace(ARCHITECTURE, '') : name;
  }

  async inventory(): Promise<InstalledPackages> {
    const output = await runChecked(this.context.host, ['rpm', '-qa', '--qf', `%{NAME}.%{ARCH} ${VERSION_FORMAT} .\n`]);
    return { installed: this.#parseList(output), unfinished: new Map(), residual: new Map() };
  }

  async providers(name: string): Promise<string[]> {
    const result = await runTool(this.context.host, ['rpm', '-q', '--qf', '%{NAME}\n', '--whatprovides', name]);
    return result.status === 0 ? outputLines(result.stdout) : [];
  }

  async owners(path: string): Promise<string[]> {
    const result = await runTool(this.context.host, ['rpm', '-q', '--qf', '%{NAME}\n', '--file', path]);
    return result.status === 0 ? outputLines(result.stdout) : [];
  }

  async versionOfFile(path: string): Promise<string> {
    const argv = ['rpm', '-qp', '--nosignature', '--qf', VERSION_FORMAT, path];
    return withoutZeroEpoch(await runChecked(this.context.host, argv));
  }

  async refresh(options: PackageOptions): Promise<Data> {
    const [general, flags] = [['--quiet', '--assumeyes'], repositoryFlags(options)];
    await this.withRepositories({ general, command: 'clean', flags, operands: ['expire-cache'] }, options);
    const result = await this.withRepositories({ general, command: 'check-update', flags }, options);
    if (result.status === UPDATES_EXIST) return true;
    managerOutput(result);
    return null;
  }

  /** Only a list without duplicates obeys the repositories' priorities. */
  async candidates(names: readonly string[], options: PackageOptions): Promise<Map<string, string>> {
    return newest(await this.#available([], names, options));
  }

  async versions(names: readonly string[], options: PackageOptions): Promise<Versions> {
    const found = await this.#available(['--showduplicates'], names, options);
    return new Map(Array.from(found, ([name, versions]) => [name, versions.toReversed()]));
  }

  /** dnf 5's `list --upgrades` would show held packages, and knows nothing of advisories. */
  async upgrades(options: PackageOptions): Promise<Map<string, string>> {
    const chosen = [...flags({ '--security': options.security }), ...(options.dnfFlags ?? []).filter(isFilter)];
    const filters = options.minimal && chosen.length === 0 ? ALL_ADVISORIES : chosen;
    const call = {
      general: ['--quiet', '-y'],
      command: 'check-update',
      flags: [...filters, ...repositoryFlags(options)],
    };
    const result = await this.withRepositories(call, options);
    const output = result.status === UPDATES_EXIST ? result.stdout : managerOutput(result);
    const [upgrades = '', obsoleting = ''] = output.split(/^Obsoleting packages/im);
    return newest(this.#parseList(options.obsoletes === false ? upgrades : upgrades + obsoleting));
  }

  async install(
    action: InstallAction,
    selections: readonly PackageSelection[],
    options: PackageOptions,
  ): Promise<void> {
    const solver = action === 'install' ? ['--best', '--allowerasing'] : [];
    const call = { general: ['-y'], command: action, flags: [...solver, ...this.#transactionFlags(options)] };
    managerOutput(await this.withRepositories({ ...call, operands: selections.map(specOf) }, options));
  }

  async remove(
    _action: 'remove' | 'purge',
    selections: readonly PackageSelection[],
    options: PackageOptions,
  ): Promise<void> {
    const call = { general: ['-y'], command: 'remove', flags: repositoryFlags(options) };
    managerOutput(await this.locally({ ...call, operands: selections.map(specOf) }, options));
  }

  async upgrade(names: readonly string[], options: PackageOptions): Promise<void> {
    const limits = flags({ '--security': options.security, '--setopt=obsoletes=False': options.obsoletes === false });
    const command = options.minimal ? 'upgrade-minimal' : 'upgrade';
    const call = {
      general: ['-y'],
      command,
      flags: [...limits, ...(options.dnfFlags ?? []), ...this.#transactionFlags(options)],
      operands: names,
    };
    managerOutput(await this.withRepositories(call, options));
  }

  /** dnf 4 has no versionlock command without its plugin, and then nothing is held. */
  async holds(): Promise<Set<string>> {
    const listed = await this.locally({ general: ['--quiet'], command: 'versionlock', operands: ['list'] });
    if (lacksCommand(listed)) return new Set();
    const entry = this.program === 'dnf5' ? /(?<=^Package name: )\S+/gm : /^[^!\s]+(?=-\d+:\S+$)/gm;
    return new Set(managerOutput(listed).match(entry));
  }

  async setHold(names: readonly string[], hold: boolean): Promise<void> {
    const operands = [hold ? 'add' : 'delete', ...names];
    const result = await this.locally({ general: ['--quiet'], command: 'versionlock', operands });
    if (lacksCommand(result)) {
      throw new QctlError('dnf cannot hold packages here', { hint: 'Install python3-dnf-plugin-versionlock first.' });
    }
    managerOutput(result);
  }

  /** A call that needs the repositories. */
  protected withRepositories(call: DnfCall, options: PackageOptions): Promise<ToolResult> {
    return this.locally(call, options);
  }

  protected locally(
    { general, command, flags = [], operands = [] }: DnfCall,
    { env }: PackageOptions = {},
  ): Promise<ToolResult> {
    const argv = [this.program, ...general, command, ...flags, ...operands];
    return runTool(this.context.host, argv, { env, ...liveOutput(this.context) });
  }

  #transactionFlags(options: PackageOptions): string[] {
    const more = flags({ '--nogpgcheck': options.skip_verify, '--downloadonly': options.downloadonly });
    return [...repositoryFlags(options), ...more];
  }

  async #available(which: string[], names: readonly string[], options: PackageOptions): Promise<Map<string, string[]>> {
    const call = {
      general: ['--quiet', '-y'],
      command: 'list',
      flags: ['--available', ...which, ...repositoryFlags(options)],
    };
    const result = await this.withRepositories({ ...call, operands: names }, options);
    return this.#parseList(/no matching packages/i.test(result.stdout + result.stderr) ? '' : managerOutput(result));
  }

  /** Reads rows of `name.arch version repository`, which dnf breaks over lines when a name is long. */
  #parseList(output: string): Map<string, string[]> {
    const found = new Map<string, string[]>();
    for (const [, fullName = '', version = ''] of output.matchAll(/^(\w[\w.+-]*)\s+([\w:.+~^]+-[\w.+~^]+)\s+\S/gm)) {
      if (!ARCHITECTURE.test(fullName)) continue;
      const name = this.normalize(fullName);
      found.set(name, [...(found.get(name) ?? []), withoutZeroEpoch(version)]);
    }
    for (const versions of found.values()) versions.sort(this.scheme);
    return found;
  }
}
