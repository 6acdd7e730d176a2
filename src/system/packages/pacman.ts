import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { Data } from '../../base/python/data.ts';
import type { Context } from '../../engine/context/context.ts';
import { editConfig, readLines } from '../config-file.ts';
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
import { pacmanScheme } from './versions.ts';

const CONFIG = '/etc/pacman.conf';
const INSTALLED = '/var/lib/pacman/local';

const rowsOf = (output: string): string[][] => outputLines(output).map((line) => line.split(' '));

const ignoring = ({ exclude = [] }: PackageOptions): string[] => exclude.map((name) => `--ignore=${name}`);

export class Pacman implements PackageManager {
  readonly format = 'pacman';
  readonly scheme = pacmanScheme;
  readonly repositoryPaths = [CONFIG, '/etc/pacman.d'];
  /** Arch supports no partial upgrade: a package from a fresh index may need newer libraries than it asks for. */
  #justRefreshed = false;

  constructor(private readonly context: Context) {}

  databasePaths(): Promise<string[]> {
    return Promise.resolve([INSTALLED]);
  }

  normalize(name: string): string {
    return name;
  }

  async inventory(): Promise<InstalledPackages> {
    const result = await runTool(this.context.host, ['pacman', '--query']);
    // It fails without a word where nothing is installed.
    const rows = rowsOf(/^error/m.test(result.stderr) ? managerOutput(result) : result.stdout);
    const installed = new Map(rows.map(([name = '', version = '']) => [name, [version]]));
    return { installed, unfinished: new Map(), residual: new Map() };
  }

  async providers(name: string): Promise<string[]> {
    return outputLines((await runTool(this.context.host, ['pacman', '--query', '--quiet', name])).stdout);
  }

  async owners(path: string): Promise<string[]> {
    return outputLines((await runTool(this.context.host, ['pacman', '--query', '--quiet', '--owns', path])).stdout);
  }

  async versionOfFile(path: string): Promise<string> {
    return rowsOf(await this.#pacman(['--query', '--file', path], {})).at(-1)?.[1] ?? '';
  }

  async refresh(options: PackageOptions): Promise<Data> {
    const { indexFolder } = options;
    if (indexFolder) {
      // pacman keeps its index beside the installed packages, and downloads it as a user of its own.
      await this.context.host.setAttributes(indexFolder, { mode: 0o755 });
      await this.context.host.symlink(INSTALLED, `${indexFolder}/local`);
    }
    const output = await this.#pacman(['--sync', '--refresh', '--noprogressbar'], options);
    this.#justRefreshed ||= !indexFolder;
    const fetches = output.matchAll(/^ (\S+) (downloading|is up to date)/gm);
    return Object.fromEntries(Array.from(fetches, ([, name = '', verdict]) => [name, verdict === 'downloading']));
  }

  /** The first repository that has a package wins, whatever the others have. */
  async candidates(names: readonly string[], options: PackageOptions): Promise<Map<string, string>> {
    return new Map((await this.#listed(names, options)).toReversed().map(({ name, version }) => [name, version]));
  }

  async versions(names: readonly string[], options: PackageOptions): Promise<Versions> {
    const listed = (await this.#listed(names, options)).sort((a, b) => this.scheme(b.version, a.version));
    return new Map(names.map((name) => [name, listed.flatMap((row) => (row.name === name ? [row.version] : []))]));
  }

  async upgrades(options: PackageOptions): Promise<Map<string, string>> {
    const argv = ['--sync', '--sysupgrade', '--noconfirm', '--print-format=package %n %v', ...ignoring(options)];
    const rows = rowsOf(await this.#pacman(argv, options)).filter(([kind]) => kind === 'package');
    return new Map(rows.map(([, name = '', version = '']) => [name, version]));
  }

  async install(
    action: InstallAction,
    selections: readonly PackageSelection[],
    options: PackageOptions,
  ): Promise<void> {
    const from = options.fromrepo ? `${options.fromrepo}/` : '';
    const targets = selections.map(({ name, version, file }) => file ?? from + (version ? `${name}=${version}` : name));
    const fromFiles = selections.some(({ file }) => file);
    const how = fromFiles
      ? ['--upgrade']
      : ['--sync', ...flags({ '--sysupgrade': options.sysupgrade ?? this.#justRefreshed })];
    this.#justRefreshed &&= fromFiles;
    await this.#transaction([...how, ...flags({ '--needed': action !== 'reinstall' }), ...targets], options);
  }

  async remove(
    action: 'remove' | 'purge',
    selections: readonly PackageSelection[],
    options: PackageOptions,
  ): Promise<void> {
    const how = action === 'purge' ? ['--recursive', '--cascade'] : [];
    await this.#transaction(['--remove', ...how, ...selections.map(({ name }) => name)], options);
  }

  async upgrade(names: readonly string[], options: PackageOptions): Promise<void> {
    const which = names.length > 0 ? ['--needed', ...names] : ['--sysupgrade'];
    await this.#transaction(['--sync', ...ignoring(options), ...which], options);
  }

  async holds(): Promise<Set<string>> {
    return new Set(outputLines(await runChecked(this.context.host, ['pacman-conf', 'IgnorePkg'])));
  }

  /** A hold is a name under IgnorePkg, which keeps an upgrade away but not a removal. */
  async setHold(names: readonly string[], hold: boolean): Promise<void> {
    const { host } = this.context;
    const before = await readLines(host, CONFIG);
    const lines = before.flatMap((line) => {
      const listed = /^\s*IgnorePkg\s*=([^#]*)/.exec(line)?.[1]?.match(/\S+/g) ?? [];
      const kept = listed.filter((name) => !names.includes(name));
      return kept.length === listed.length ? [line] : kept.length > 0 ? [`IgnorePkg = ${kept.join(' ')}`] : [];
    });
    const options = lines.findIndex((line) => line.trim() === '[options]');
    if (hold) lines.splice(options + 1, 0, ...(options < 0 ? ['[options]'] : []), `IgnorePkg = ${names.join(' ')}`);
    await editConfig(host, CONFIG, before, lines);
    const stuck = hold ? [] : [...(await this.holds())].filter((name) => names.includes(name));
    if (stuck.length > 0)
      throw new QctlError(`a file that ${CONFIG} includes names ${stuck.join(', ')} under IgnorePkg`);
  }

  async #listed(names: readonly string[], options: PackageOptions): Promise<{ name: string; version: string }[]> {
    const rows = rowsOf(
      await this.#pacman(['--sync', '--list', ...(options.fromrepo ? [options.fromrepo] : [])], options),
    );
    return rows.flatMap(([, name = '', version = '']) => (names.includes(name) ? [{ name, version }] : []));
  }

  #transaction(args: readonly string[], options: PackageOptions): Promise<string> {
    const general = ['--noconfirm', '--noprogressbar', ...flags({ '--downloadonly': options.downloadonly })];
    return this.#pacman([...general, ...args], options, liveOutput(this.context));
  }

  async #pacman(args: readonly string[], { env, indexFolder }: PackageOptions, live = {}): Promise<string> {
    const elsewhere = indexFolder ? [`--dbpath=${indexFolder}`, '--logfile=/dev/null'] : [];
    return managerOutput(
      await runTool(this.context.host, ['pacman', '--color=never', ...elsewhere, ...args], { env, ...live }),
    );
  }
}
