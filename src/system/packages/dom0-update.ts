import { findQube } from '../../qubesd/qubes.ts';
import { runTool, type ToolResult } from '../tool.ts';
import { Dnf, type DnfCall } from './dnf.ts';
import type { InstallAction, PackageOptions, Selection } from './manager.ts';

export const DOM0_UPDATE = 'qubes-dom0-update';

/** After a major Xen upgrade it asks whether to halt all qubes and whether to reboot, and takes silence for "reboot". */
const REFUSALS = 'n\nn\n';

/** Much of the output comes from the update qube. */
const plainAscii = (untrusted: string): string => untrusted.replaceAll('\r', '').replace(/[^\t\n -~]/g, '_');

/** The template that a package stands for, if it is one that qubes-dom0-update hands to qvm-template. */
const templateOf = (name: string): string | undefined => /^qubes-template-(.+)/.exec(name)?.[1];

/** dom0 has no network, so whatever needs a repository goes through the update qube. The rest is plain dnf. */
export class Dom0Update extends Dnf {
  async installedElsewhere(name: string): Promise<boolean> {
    const [template, admin] = [templateOf(name), this.context.dom0?.qubes];
    return template !== undefined && admin !== undefined && (await findQube(admin, template)) !== undefined;
  }

  /** A template must be the only package of its call. */
  override async install(
    action: InstallAction,
    selections: readonly Selection[],
    options: PackageOptions,
  ): Promise<void> {
    const isTemplate = ({ name }: Selection): boolean => templateOf(name) !== undefined;
    const packages = selections.filter((selection) => !isTemplate(selection));
    if (packages.length > 0) await super.install(action, packages, options);
    for (const template of selections.filter(isTemplate)) await super.install(action, [template], options);
  }

  protected override async withRepositories(call: DnfCall, options: PackageOptions): Promise<ToolResult> {
    const { general, command, flags = [], operands = [] } = call;
    const quiet = command.startsWith('upgrade') ? ['--quiet'] : [];
    const clean = command === 'clean' ? ['--clean'] : [];
    const argv = [DOM0_UPDATE, ...quiet, ...general, ...flags, ...clean, `--action=${command}`];
    const onOutput = (line: string): void => this.context.emit({ type: 'output', line: plainAscii(line) });
    const how = { env: options.env, stdin: REFUSALS, mergeStderr: true, onOutput };
    const result = await runTool(this.context.host, [...argv, ...operands], how);
    return { ...result, stdout: plainAscii(result.stdout) };
  }
}
