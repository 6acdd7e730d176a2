import type { Git } from '../git.ts';
import type { LatestArgs } from './latest-args.ts';
import type { RemoteRevision } from './remote.ts';

/** Such as `origin/main`. It is read from the settings, since a shallow clone may have no such ref. */
async function upstreamOf(git: Git, branch: string): Promise<string | null> {
  const [remote, merge] = await Promise.all(
    ['remote', 'merge'].map((key) => git.ask('config', `branch.${branch}.${key}`)),
  );
  return remote && merge ? `${remote}/${merge.replace('refs/heads/', '')}` : null;
}

/** A branch tracks the remote branch that it follows, and nothing when it is at a tag or a commit. */
export async function trackingChange(
  git: Git,
  branch: string | undefined,
  { remote, rev }: LatestArgs,
  { kind }: RemoteRevision,
): Promise<{ old: string | null; new: string | null } | undefined> {
  if (branch === undefined || kind === 'head') return undefined;
  const change = { old: await upstreamOf(git, branch), new: kind === 'branch' ? `${remote}/${rev}` : null };
  return change.old === change.new ? undefined : change;
}

/** What is left to do once HEAD is at the right commit. */
export async function settleCheckout(git: Git, given: LatestArgs, wanted: RemoteRevision): Promise<void> {
  const branch = await git.branch();
  const tracking = await trackingChange(git, branch, given, wanted);
  if (tracking?.new) {
    await git.run('config', `branch.${branch}.remote`, given.remote);
    await git.run('config', `branch.${branch}.merge`, `refs/heads/${given.rev}`);
  } else if (tracking) {
    await git.run('branch', '--unset-upstream');
  }
  if (given.submodules) await git.transfer('submodule', 'update', '--init', '--recursive');
}
