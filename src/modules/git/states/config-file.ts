import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { isFolder } from '../../../system/files/paths.ts';
import { Git, gitUserArgs } from '../git.ts';

export const configArgs = {
  repo: arg.string('The path of the repository.'),
  global: arg.flag("Use the user's own settings, in place of `repo`."),
  ...gitUserArgs,
};
type ConfigArgs = ArgValues<typeof configArgs>;

export const configPlace = ({ repo, user = 'root' }: { repo?: string; user?: string }): string =>
  repo ?? `~${user}/.gitconfig`;

/** `config` starts a command on that file. It is `pending` in a dry run where an earlier state may still make it. */
export async function openConfig(
  context: Context,
  given: ConfigArgs,
): Promise<{ git: Git; config: string[]; pending: boolean }> {
  const { repo = '/', global } = given;
  if (!global && !given.repo) throw new QctlError("Non-global config options require the 'repo' argument to be set");
  return {
    git: (await Git.open(context, given)).in(global ? '/' : repo),
    config: ['config', global ? '--global' : '--local'],
    pending: (await Git.isPending(context, given)) || (context.test && !(await isFolder(context.host, repo))),
  };
}
