import path from 'node:path';
import { arg, type ArgValues } from '../engine/context/arg.ts';
import type { Context } from '../engine/context/context.ts';
import { readLines } from './config-file.ts';
import { redact } from './files/download.ts';
import { isFolder } from './files/paths.ts';
import { variablesArg } from './named-values.ts';
import { readableBy } from './sources.ts';
import { checked, failureOf, flags, liveOutput, outputLines, runTool, type ToolResult } from './tool.ts';

export const goneFromPip = arg.unsupported('pip no longer has this option.');

/** What `pip.installed` and `virtualenv.managed` share. */
export const pipArgs = {
  requirements: arg.strings('Requirements files: paths on the target, or `salt://` addresses.'),
  user: arg.string('The user that runs pip.'),
  cwd: arg.string('The folder to run it in.'),
  env_vars: variablesArg('Variables for its environment.'),
  env: variablesArg('More of them.'),
  group: arg.string('The group that runs it.'),
  clean_env: arg.unsupported('Set the variables that matter with env_vars.'),
  prepend_path: arg.unsupported('Set PATH with env_vars.', null),
  index_url: arg.string('The package index to use.'),
  extra_index_url: arg.string('A further index.'),
  proxy: arg.string('The proxy to use.'),
  pre_releases: arg.flag('Accept pre-releases.'),
  no_deps: arg.flag('Leave dependencies out.'),
  no_binary: arg.strings('Packages to build from source, or `:all:`.'),
  use_vt: arg.flag('Has no effect: the live view always shows the latest output.'),
  use_wheel: goneFromPip,
  no_use_wheel: goneFromPip,
  process_dependency_links: goneFromPip,
};

export interface PipOptions extends Partial<ArgValues<typeof pipArgs>> {
  /** A virtualenv, a Python or a pip. */
  readonly bin_env?: string;
  readonly target?: string;
  readonly upgrade?: boolean;
  /** More of pip's own flags. */
  readonly flags?: readonly string[];
}

/** Python packages' names match whatever their case and separators. */
export const projectKey = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');

/** pip runs a project's build code to learn about a folder or a URL, which a dry run must not do. */
const NEEDS_BUILD = /^\s*(-e|--editable|\.|\/|[\w+]+:\/\/)|@/;

/** The project that a requirement is about, where it says so. */
export function projectOf(spec: string): string | undefined {
  return /#egg=([\w.-]+)/.exec(spec)?.[1] ?? /^\w[\w.-]*(?=\s*($|[[<=>!~;@]))/.exec(spec)?.[0];
}

export class Pip {
  constructor(
    private readonly context: Context,
    private readonly options: PipOptions,
  ) {}

  /** `name==version` by project. */
  async installed(): Promise<Map<string, string>> {
    const lines = outputLines(
      checked(await this.#call(['list', '--format=freeze', ...flags({ '--path': this.options.target })])),
    );
    return new Map(lines.map((line) => [projectKey(line.replace(/==.*/, '')), line]));
  }

  /** In a dry run, an earlier state may be the one that makes the virtualenv, the user or pip itself. */
  async isPending(): Promise<boolean> {
    return this.context.test && (await failureOf(async () => checked(await this.#call(['--version'])))) !== undefined;
  }

  /** pip itself judges the versions, in a dry run that needs the network only to look for upgrades. */
  async isSatisfied(specs: readonly string[]): Promise<boolean> {
    const { upgrade, target } = this.options;
    const files = await this.#requirementFiles();
    const listed = (await Promise.all(files.map((file) => readLines(this.context.host, file)))).flat();
    const plain = specs.map((spec) => (NEEDS_BUILD.test(spec) && !upgrade ? (projectOf(spec) ?? spec) : spec));
    if ([...plain, ...listed.map((line) => line.replace(/#.*/, ''))].some((spec) => NEEDS_BUILD.test(spec)))
      return false;
    const dry = ['--dry-run', '--quiet', '--report=-', '--no-cache-dir', ...flags({ '--no-index': !upgrade })];
    const result = await this.#call(this.#installArgs(dry, files, plain), target ? { PYTHONPATH: target } : {});
    return result.status === 0 && /"install": \[\]/.test(result.stdout);
  }

  async install(specs: readonly string[]): Promise<void> {
    const where = flags({ '--target': this.options.target });
    checked(await this.#call(this.#installArgs(where, await this.#requirementFiles(), specs), {}, true));
  }

  async uninstall(names: readonly string[]): Promise<void> {
    const files = (await this.#requirementFiles()).map((file) => `--requirement=${file}`);
    checked(
      await this.#call(['uninstall', '--yes', ...(this.options.flags ?? []), ...files, '--', ...names], {}, true),
    );
  }

  #requirementFiles(): Promise<string[]> {
    const { requirements = [], user, cwd = '/' } = this.options;
    const local = (file: string): string => (file.includes('://') ? file : path.resolve(cwd, file));
    return Promise.all(requirements.map((file) => readableBy(this.context, local(file), user)));
  }

  #installArgs(more: readonly string[], files: readonly string[], specs: readonly string[]): string[] {
    const { upgrade, pre_releases, no_deps, no_binary, flags: own = [] } = this.options;
    const common = flags({
      '--upgrade': upgrade,
      '--pre': pre_releases,
      '--no-deps': no_deps,
      '--no-binary': no_binary?.join(','),
    });
    return ['install', ...common, ...own, ...more, ...files.map((file) => `--requirement=${file}`), '--', ...specs];
  }

  async #program(): Promise<string[]> {
    const { bin_env = 'python3' } = this.options;
    if (bin_env.includes('/') && (await isFolder(this.context.host, bin_env)))
      return [`${bin_env}/bin/python`, '-m', 'pip'];
    return path.basename(bin_env).includes('python') ? [bin_env, '-m', 'pip'] : [bin_env];
  }

  /** Addresses may hold passwords, so they go in the environment. */
  async #call(args: readonly string[], more: Readonly<Record<string, string>> = {}, live = false): Promise<ToolResult> {
    const { user, group, cwd = '/', env_vars, index_url, extra_index_url, proxy } = this.options;
    const env = {
      PIP_NO_INPUT: '1',
      PIP_DISABLE_PIP_VERSION_CHECK: '1',
      ...(!live && { PYTHONDONTWRITEBYTECODE: '1' }),
      ...(index_url && { PIP_INDEX_URL: index_url }),
      ...(extra_index_url && { PIP_EXTRA_INDEX_URL: extra_index_url }),
      ...(proxy && { PIP_PROXY: proxy }),
      ...this.options.env,
      ...env_vars,
      ...more,
    };
    const how = { user, group, cwd, env, ...(live && liveOutput(this.context)) };
    const result = await runTool(this.context.host, [...(await this.#program()), ...args], how);
    return { ...result, argv: ['pip'], stderr: redact(result.stderr) };
  }
}

/** The entries of `after` that `before` does not have. */
export function gained(before: ReadonlyMap<string, string>, after: ReadonlyMap<string, string>): string[] {
  return [...after].filter(([key, entry]) => before.get(key) !== entry).map(([, entry]) => entry);
}
