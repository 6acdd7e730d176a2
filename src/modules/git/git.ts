import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { shellQuote } from '../../base/python/shlex.ts';
import { arg, type ArgValues } from '../../engine/context/arg.ts';
import type { Context } from '../../engine/context/context.ts';
import { redact } from '../../system/files/download.ts';
import { expandHome } from '../../system/files/paths.ts';
import { readableBy } from '../../system/sources.ts';
import { checked, liveOutput, outputLines, runTool, type ToolResult } from '../../system/tool.ts';

export const gitUserArgs = {
  user: arg.string('The user that runs git.'),
  password: arg.string('Has no effect: it is for Windows.'),
  output_encoding: arg.harmless("git's output is read as UTF-8.", 'utf-8'),
};

export const gitRemoteArgs = {
  target: arg.string('The absolute path of the clone.').required(),
  ...gitUserArgs,
  identity: arg.strings('Private SSH keys to try: paths on the target, or `salt://` addresses.'),
  https_user: arg.string('The user name for an https remote.'),
  https_pass: arg.string('Its password. It is kept off the command line and out of the clone.'),
};

type GitAccess = Partial<ArgValues<typeof gitRemoteArgs>> & { readonly name?: string };
type GitEnvironment = Readonly<Record<string, string>>;

/** git must never wait for an answer, nor rewrite its index merely because it was asked something. */
const QUIET: GitEnvironment = { GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0' };

const CREDENTIAL_HELPER = `!f() { printf 'username=%s\\npassword=%s\\n' "$QCTL_GIT_USER" "$QCTL_GIT_PASSWORD"; }; f`;

/** Offers the password to the remote's own host, and not to that of a submodule. */
function httpsVariables({ name = '', https_user, https_pass = '' }: GitAccess): GitEnvironment {
  if (https_user === undefined) return {};
  if (!name.startsWith('https://') || !URL.canParse(name)) throw new QctlError('https_user needs an https:// remote');
  const key = `credential.${new URL(name).origin}.helper`;
  return {
    GIT_CONFIG_COUNT: '2',
    // An empty helper drops the configured ones, which might store the password.
    GIT_CONFIG_KEY_0: key,
    GIT_CONFIG_VALUE_0: '',
    GIT_CONFIG_KEY_1: key,
    GIT_CONFIG_VALUE_1: CREDENTIAL_HELPER,
    QCTL_GIT_USER: https_user,
    QCTL_GIT_PASSWORD: https_pass,
  };
}

async function sshVariables(context: Context, { identity, user }: GitAccess): Promise<GitEnvironment> {
  if (!identity) return {};
  const words = ['ssh', '-oBatchMode=yes', '-oStrictHostKeyChecking=accept-new'];
  for (const key of identity) words.push('-i', await readableBy(context, await expandHome(context.host, key), user));
  return { GIT_SSH_COMMAND: words.map(shellQuote).join(' ') };
}

/** Runs git as one user, in one folder. */
export class Git {
  private constructor(
    private readonly context: Context,
    private readonly user: string | undefined,
    private readonly env: GitEnvironment,
    private readonly folder: string,
  ) {}

  static async open(context: Context, access: GitAccess): Promise<Git> {
    const env = { ...QUIET, ...httpsVariables(access), ...(await sshVariables(context, access)) };
    return new Git(context, access.user, env, '/');
  }

  /** In a dry run, an earlier state may be the one that installs git or adds the user. */
  static async isPending({ host, test }: Context, { user }: GitAccess): Promise<boolean> {
    return test && (!(await host.which('git')) || (user !== undefined && !(await host.user(user))));
  }

  in(folder: string): Git {
    return new Git(this.context, this.user, this.env, folder);
  }

  async run(...args: string[]): Promise<string> {
    return checked(await this.#call(args)).trimEnd();
  }

  /** Like `run`, for what may take long. */
  async transfer(...args: string[]): Promise<void> {
    checked(await this.#call(args, true));
  }

  async lines(...args: string[]): Promise<string[]> {
    return outputLines(await this.run(...args));
  }

  /** Nothing where git answers no, with status 1. Any other failure is an error. */
  async ask(...args: string[]): Promise<string | undefined> {
    const result = await this.#call(args);
    return result.status === 1 ? undefined : checked(result).replace(/\n$/, '');
  }

  commit(revision: string): Promise<string | undefined> {
    return this.ask('rev-parse', '--quiet', '--verify', `${revision}^{commit}`);
  }

  /** Nothing when HEAD is detached. */
  branch(): Promise<string | undefined> {
    return this.ask('symbolic-ref', '--quiet', '--short', 'HEAD');
  }

  async #call(args: readonly string[], live = false): Promise<ToolResult> {
    const options = { user: this.user, env: this.env, cwd: '/', ...(live && liveOutput(this.context)) };
    const result = await runTool(this.context.host, ['git', '-C', this.folder, ...args], options);
    return { ...result, stderr: redact(result.stderr) };
  }
}
