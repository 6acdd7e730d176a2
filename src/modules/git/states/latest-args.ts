import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import { gitRemoteArgs } from '../git.ts';

export const latestArgs = {
  ...gitRemoteArgs,
  rev: arg.string("The remote's branch, tag or commit to be at.").default('HEAD'),
  branch: arg.string('The local branch to check it out on. The current one, if not given.'),
  remote: arg.string('The name of the remote.').default('origin'),
  depth: arg.integer('Clone only this many commits. `rev` must not be a commit.'),
  submodules: arg.flag('Keep the submodules checked out too.'),
  bare: arg.flag('Keep a bare repository.'),
  mirror: arg.flag('Keep a bare repository with every ref of the remote.'),
  update_head: arg.flag('With False, fetch but leave the checkout where it is.', true),
  force_checkout: arg.flag('Discard uncommitted changes to switch to `branch`.'),
  force_clone: arg.flag('Replace what a target holds that is not a repository. It stays if the clone fails.'),
  force_fetch: arg.flag('Fetch branches whose history was rewritten.'),
  force_reset: arg
    .custom(
      "True, False or 'remote-changes'",
      "Discard local commits and changes: always, or with 'remote-changes' only when there is an update.",
      (value) => (typeof value === 'boolean' || value === 'remote-changes' ? value : undefined),
    )
    .default(false),
  fetch_tags: arg.flag("Fetch all the remote's tags.", true),
  sync_tags: arg.flag('Delete the local tags that the remote does not have.', true),
  refspec_branch: arg.string('A glob of the branches to fetch.').default('*'),
  refspec_tag: arg.string('A glob of the tags to fetch.').default('*'),
};

export type LatestArgs = ArgValues<typeof latestArgs> & { readonly name: string };
