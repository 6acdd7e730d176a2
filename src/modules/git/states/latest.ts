import type { Context } from '../../../engine/context/context.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome, type Plan } from '../../../engine/context/plan.ts';
import { redact } from '../../../system/files/download.ts';
import { failureOf, flags, operand } from '../../../system/tool.ts';
import { Git } from '../git.ts';
import { latestArgs, type LatestArgs } from './latest-args.ts';
import { fetchRefs, localRefs, parseRefs, resolveRevision, type Refs, type RemoteRevision } from './remote.ts';
import { inspectTarget, newClone, occupied, replaceContents } from './target.ts';
import { settleCheckout } from './tracking.ts';
import { planUpdate } from './update.ts';

function cloneFlags({ mirror, bare, remote, depth, rev }: LatestArgs): string[] {
  return flags({
    '--mirror': mirror,
    '--bare': bare && !mirror,
    '--origin': remote !== 'origin' && remote,
    '--depth': depth,
    '--branch': depth !== undefined && rev !== 'HEAD' && rev,
  });
}

function planClone(
  { host }: Context,
  outside: Git,
  given: LatestArgs,
  wanted: RemoteRevision | undefined,
  clear: boolean,
): Plan {
  const { name, target, branch } = given;
  const changes = { ...(clear && { 'forced clone': true }), ...newClone(name, target) };
  async function cloneInto(folder: string): Promise<Outcome> {
    const cloning = await failureOf(() => outside.transfer('clone', ...cloneFlags(given), '--', name, folder));
    if (cloning) return failed(`Clone failed: ${cloning}`);
    const git = outside.in(folder);
    const failure = await failureOf(async () => {
      if (!wanted) return;
      await git.run(...(branch ? ['checkout', '-B', branch] : ['reset', '--hard']), wanted.commit, '--');
      await settleCheckout(git, given, wanted);
    });
    const head = await git.commit('HEAD');
    const made = { ...changes, revision: head === undefined ? undefined : { old: null, new: head } };
    return failure ? failed(failure, made) : { changes: made, comment: `${redact(name)} cloned to ${target}` };
  }
  const apply = (): Promise<Outcome> => (clear ? replaceContents(host, target, cloneInto) : cloneInto(target));
  const emptied = clear ? `, after deleting what ${target} holds` : '';
  return change(changes, apply, { would: `Repository ${redact(name)} would be cloned to ${target}${emptied}` });
}

async function planBareUpdate(git: Git, given: LatestArgs, refs: Refs): Promise<Plan> {
  const { target, mirror, remote, name } = given;
  const [have, old = null] = await Promise.all([localRefs(git), git.commit('HEAD')]);
  const kept = mirror ? /^refs\/[^^]+$/ : /^refs\/(heads|tags)\/[^^]+$/;
  const stale = [...refs].filter(([ref, id]) => kept.test(ref) && have.get(ref) !== id).map(([ref]) => ref);
  if (stale.length === 0) return unchanged(`Repository ${target} is up-to-date`);
  const head = refs.get('HEAD') ?? null;
  const apply = async (): Promise<void> => {
    await git.run('config', `remote.${remote}.url`, name);
    await fetchRefs(
      git,
      given,
      mirror ? ['+refs/*:refs/*'] : ['refs/heads/*:refs/heads/*', '+refs/tags/*:refs/tags/*'],
    );
  };
  const comments = {
    would: `Bare repository at ${target} would be fetched`,
    done: `Bare repository at ${target} was fetched`,
  };
  return change(head === old ? { fetched: stale } : { revision: { old, new: head } }, apply, comments);
}

export const latest = defineState({
  summary: 'Keep a clone of the repository at the URL `name`, at the newest commit of a branch, or at a tag or commit.',
  details: 'Local commits and uncommitted changes are lost only where a `force_` argument allows it.',
  args: latestArgs,
  strictArgs: true,
  place: ({ target }) => target,
  async plan(given, context) {
    const { name, target, rev, remote, branch } = given;
    for (const word of [rev, remote, branch ?? rev]) operand('name in git', word);
    const bare = given.bare || given.mirror;
    if (bare && rev !== 'HEAD') return failed("'rev' is not compatible with the 'mirror' and 'bare' arguments");
    const place = await inspectTarget(context.host, target, bare);
    if (place === 'occupied' && !given.force_clone) {
      return failed(`${occupied(target)}. Set force_clone: True to delete what it holds and clone there.`);
    }
    const git = await Git.open(context, given);
    if (place !== 'clone' && (await Git.isPending(context, given))) {
      return planClone(context, git, given, undefined, place === 'occupied');
    }
    const refs = parseRefs(await git.lines('ls-remote', '--', name));
    const wanted = bare ? undefined : resolveRevision(refs, given);
    if (place !== 'clone') return planClone(context, git, given, wanted, place === 'occupied');
    if (bare) return planBareUpdate(git.in(target), given, refs);
    if (wanted) return planUpdate(git.in(target), given, wanted, refs);
    if (!(await git.in(target).commit('HEAD'))) return unchanged(`Repository ${target} is up-to-date`);
    return failed('Remote repository is empty, cannot update from a non-empty to an empty repository');
  },
});
