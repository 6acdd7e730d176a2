import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { flags, runTool, type ToolResult } from '../tool.ts';
import { Dnf, type DnfCall } from './dnf.ts';
import { managerOutput } from './failure.ts';
import type { InstallAction, PackageOptions, PackageSelection } from './manager.ts';

export const DOM0_UPDATE = 'qubes-dom0-update';

/** After a major Xen upgrade it asks whether to halt all qubes and whether to reboot, and takes silence for "reboot". */
const REFUSALS = 'n\nn\n';

/** Much of the output comes from the update qube, in colours whose escape character qvm-run may have turned into `_`. */
const plainAscii = (untrusted: string): string =>
  untrusted
    .replaceAll('\r', '')
    .replace(/[^\t\n -~]/g, '_')
    .replace(/_\[[\d;]*m/g, '');

/** The template that a package stands for, if it is one. qvm-template installs those, and rpm never hears of them. */
const templateOf = (name: string): string | undefined => /^qubes-template-(.+)/.exec(name)?.[1];

/** dom0 has no network, so whatever needs a repository goes through the update qube. The rest is plain dnf. */
export class Dom0Update extends Dnf {
  async installedElsewhere(name: string): Promise<boolean> {
    const template = templateOf(name);
    return template !== undefined && (await this.context.dom0?.hasQube(template)) === true;
  }

  bypassesIndex({ name, source }: { readonly name: string; readonly source?: string }): boolean {
    return source !== undefined || templateOf(name) !== undefined;
  }

  override candidates(names: readonly string[], options: PackageOptions): Promise<Map<string, string>> {
    const template = names.find((name) => templateOf(name) !== undefined);
    if (!template) return super.candidates(names, options);
    const hint = 'Use pkg.installed without a version, or qvm.template_installed.';
    throw new QctlError(`${template} is a template, whose version qctl does not choose`, { hint });
  }

  /** The update qube knows nothing of dom0's holds. */
  override async upgrades(options: PackageOptions): Promise<Map<string, string>> {
    const [upgrades, held] = [await super.upgrades(options), await this.holds()];
    return new Map([...upgrades].filter(([name]) => !held.has(name)));
  }

  override async install(
    action: InstallAction,
    selections: readonly PackageSelection[],
    options: PackageOptions,
  ): Promise<void> {
    const templates = selections.filter(({ name }) => templateOf(name) !== undefined);
    const packages = selections.filter((selection) => !templates.includes(selection));
    const files = packages.flatMap(({ file }) => file ?? []);
    if (files.length > 0) await this.#installFiles(action, files, options);
    else if (packages.length > 0) await super.install(action, packages, options);
    for (const template of templates) await this.#installTemplate(template, options);
  }

  protected override withRepositories(call: DnfCall, options: PackageOptions): Promise<ToolResult> {
    const { general, command, flags = [], operands = [] } = call;
    const quiet = command.startsWith('upgrade') ? ['--quiet'] : [];
    const clean = command === 'clean' ? ['--clean'] : [];
    return this.#run(
      [DOM0_UPDATE, ...quiet, ...general, ...flags, ...clean, `--action=${command}`, ...operands],
      options,
    );
  }

  /** The update qube cannot see dom0's files. So it fetches what they need, and dom0's own dnf installs them. */
  async #installFiles(action: InstallAction, files: readonly string[], options: PackageOptions): Promise<void> {
    if (options.downloadonly) return;
    const { stderr } = await runTool(this.context.host, ['rpm', '--upgrade', '--test', '--nosignature', ...files]);
    const needed = Array.from(
      new Set(stderr.match(/(?<=^\t)[\w/(].*(?= is needed by (?!\(installed\)))/gm)),
      (name) => ({ name }),
    );
    if (needed.length > 0) await super.install('install', needed, options);
    const own = ['--setopt=reposdir=/dev/null', ...flags({ '--nogpgcheck': options.skip_verify })];
    const settings = (options.setopt ?? []).map((setting) => `--setopt=${setting}`);
    managerOutput(
      await this.locally({ general: ['-y'], command: action, flags: [...own, ...settings], operands: files }, options),
    );
  }

  /** qubes-dom0-update would hand it on to qvm-template together with dnf's flags, which that refuses. */
  async #installTemplate({ name, file }: PackageSelection, options: PackageOptions): Promise<void> {
    const { fromrepo, enablerepo = [], disablerepo = [], skip_verify, downloadonly } = options;
    const repositories = fromrepo
      ? [`--repoid=${fromrepo}`]
      : [...enablerepo.map((id) => `--enablerepo=${id}`), ...disablerepo.map((id) => `--disablerepo=${id}`)];
    if (downloadonly) throw new QctlError(`${name} is a template: use qvm-template download`);
    const argv = ['qvm-template', 'install', '--quiet', ...repositories, ...flags({ '--nogpgcheck': skip_verify })];
    managerOutput(await this.#run([...argv, file ?? name], options));
  }

  async #run(argv: readonly string[], { env }: PackageOptions): Promise<ToolResult> {
    const onOutput = (line: string): void => this.context.emit({ type: 'output', line: plainAscii(line) });
    const result = await runTool(this.context.host, argv, { env, stdin: REFUSALS, mergeStderr: true, onOutput });
    return { ...result, stdout: plainAscii(result.stdout) };
  }
}
