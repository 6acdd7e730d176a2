import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { toDict } from '../../../base/python/data.ts';
import { fnmatch } from '../../../base/python/fnmatch.ts';
import { change, failed, unchanged, type Outcome, type Plan } from '../../../engine/context/plan.ts';
import { redact } from '../../../system/files/download.ts';
import { failureOf, flags } from '../../../system/tool.ts';
import type { Git } from '../git.ts';
import type { LatestArgs } from './latest-args.ts';
import { fetchRefs, localRefs, tagsOf, type Refs, type RemoteRevision } from './remote.ts';
import { settleCheckout, trackingChange } from './tracking.ts';

/** An existing clone, as it stands against the state. */
interface CloneStatus {
  readonly head: string | undefined;
  readonly branch: string | undefined;
  readonly url: string | undefined;
  readonly dirty: boolean;
  readonly refs: Refs;
  /** The branch to switch to, if it is not the current one. */
  readonly switchTo: string | undefined;
  /** The commit that the update starts from. A branch that is yet to be made has none. */
  readonly base: string | undefined;
}

async function survey(git: Git, given: LatestArgs): Promise<CloneStatus> {
  const head = await git.commit('HEAD');
  const [branch, url, status, refs] = await Promise.all([
    git.branch(),
    git.ask('config', `remote.${given.remote}.url`),
    git.run('status', '--porcelain', '--untracked-files=no', '--ignore-submodules'),
    localRefs(git),
  ]);
  const switchTo = given.branch === branch ? undefined : given.branch;
  const base = switchTo ? refs.get(`refs/heads/${switchTo}`) : head;
  return { head, branch, url, dirty: status !== '', refs, switchTo, base };
}

/** Whether reaching `commit` discards local work. It throws where the state does not allow that. */
async function discardsWork(
  git: Git,
  given: LatestArgs,
  { base, dirty, switchTo }: CloneStatus,
  commit?: string,
): Promise<boolean> {
  if (dirty && switchTo && !given.force_checkout) {
    throw new QctlError(`${given.target} has uncommitted changes`, {
      hint: 'Set force_checkout: True to discard them.',
    });
  }
  const uncommitted = dirty && !switchTo;
  const diverged = base && commit && (await git.ask('merge-base', '--is-ancestor', base, commit)) === undefined;
  if (!uncommitted && !diverged) return false;
  if (given.force_reset) return true;
  const why = uncommitted ? 'there are uncommitted changes' : 'this is not a fast-forward merge';
  throw new QctlError(`Repository would be updated from ${base?.slice(0, 7)} to ${given.rev}, but ${why}`, {
    hint: "Set force_reset to True or 'remote-changes' to discard the local work, or give another branch.",
  });
}

/** A shallow clone fetches only what it is to be at. */
function refspecs(given: LatestArgs, { kind }: RemoteRevision): string[] {
  const branches = (glob: string): string => `refs/heads/${glob}:refs/remotes/${given.remote}/${glob}`;
  const tags = (glob: string): string => `+refs/tags/${glob}:refs/tags/${glob}`;
  const own = { head: ['HEAD'], branch: [branches(given.rev)], tag: [tags(given.rev)], commit: [] }[kind];
  if (given.depth !== undefined) return own;
  return [...own, branches(given.refspec_branch), ...(given.fetch_tags ? [tags(given.refspec_tag)] : [])];
}

function tagChanges(given: LatestArgs, local: Refs, remote: Refs): { new_tags?: string[]; deleted_tags?: string[] } {
  const [have, want] = [tagsOf(local), tagsOf(remote)];
  const fetchesAll = given.fetch_tags && given.depth === undefined;
  const added = [...want].filter((tag) => fetchesAll && !have.has(tag) && fnmatch(tag, given.refspec_tag));
  const deleted = [...have].filter((tag) => given.sync_tags && !want.has(tag));
  return { ...(added.length > 0 && { new_tags: added }), ...(deleted.length > 0 && { deleted_tags: deleted }) };
}

async function moveHead(
  git: Git,
  given: LatestArgs,
  { switchTo, base }: CloneStatus,
  commit: string,
  force: boolean,
): Promise<void> {
  if (switchTo) {
    const where = base ? [switchTo] : ['-b', switchTo, commit];
    await git.run('checkout', ...flags({ '--force': given.force_checkout }), ...where, '--');
  }
  // Unlike a hard reset, a merge refuses to overwrite an untracked file.
  await git.run(...(force ? ['reset', '--hard'] : ['merge', '--ff-only']), commit);
}

export async function planUpdate(git: Git, given: LatestArgs, wanted: RemoteRevision, remoteRefs: Refs): Promise<Plan> {
  const { name, target, remote, rev } = given;
  const found = await survey(git, given);
  const { head = null, switchTo } = found;
  const known = await git.commit(wanted.commit);
  const localTag = wanted.kind === 'tag' ? await git.commit(`refs/tags/${rev}`) : undefined;
  if (localTag && localTag !== wanted.commit && !given.force_reset) {
    return failed(`The tag '${rev}' has moved on the remote. Set force_reset: True to follow it.`);
  }
  const behind = known !== head && given.update_head;
  const moves = behind || switchTo !== undefined || (found.dirty && given.force_reset === true && known === head);
  const forced = moves && (await discardsWork(git, given, found, known));

  const tags = tagChanges(given, found.refs, remoteRefs);
  const revision = moves && known !== head ? { old: head, new: known ?? wanted.commit } : undefined;
  const reported = { ...tags, revision, 'forced update': forced || undefined };
  // Salt keeps a password in the remote's URL, which is no reason to change it.
  const sameUrl = found.url === name || (given.https_user !== undefined && redact(found.url ?? '') === redact(name));
  const submodules = given.submodules ? await git.lines('submodule', 'status', '--recursive') : [];
  // Salt does these without a word. They are reported only where nothing else would show that something changed.
  const lesser = {
    remote: sameUrl ? undefined : { old: found.url ? redact(found.url) : null, new: redact(name) },
    branch: switchTo && { old: found.branch ?? 'HEAD', new: switchTo },
    upstream: await trackingChange(git, switchTo ?? found.branch, given, wanted),
    submodules: submodules.some((line) => /^[-+]/.test(line)) ? 'updated' : undefined,
    fetched: known === undefined ? rev : undefined,
  };
  const changes = toDict(toDict(reported).size > 0 ? reported : lesser);
  if (changes.size === 0) {
    if (known !== head) return unchanged(`${rev} is fetched, but update_head is False, so HEAD stays where it is`);
    return unchanged(`Repository ${target} is up-to-date${found.dirty ? ', but with uncommitted changes' : ''}`);
  }

  const update = async (): Promise<void> => {
    if (!sameUrl) await git.run('remote', found.url ? 'set-url' : 'add', '--', remote, name);
    await fetchRefs(git, given, refspecs(given, wanted));
    const commit = await git.commit(wanted.commit);
    if (!commit) throw new QctlError(`Fetching ${redact(name)} did not bring the revision '${rev}'`);
    const force = moves && (await discardsWork(git, given, found, commit));
    if (moves) await moveHead(git, given, found, commit, force);
    if (force) changes.set('forced update', true);
    if (revision) changes.set('revision', toDict({ old: head, new: commit }));
    if (tags.deleted_tags) await git.run('tag', '--delete', '--', ...tags.deleted_tags);
    await settleCheckout(git, given, wanted);
  };
  const apply = async (): Promise<Outcome> => {
    const failure = await failureOf(update);
    const now = (await git.commit('HEAD')) ?? null;
    if (failure) return failed(failure, now === head ? {} : { revision: { old: head, new: now } });
    const how = changes.has('forced update') ? 'hard-reset' : revision ? 'fast-forwarded' : 'fetched, and is';
    return { changes, comment: `Repository was ${how} ${moves ? 'to' : 'at'} ${now?.slice(0, 7)}` };
  };
  return change(changes, apply, { would: `Repository ${target} would be updated from ${redact(name)}` });
}
