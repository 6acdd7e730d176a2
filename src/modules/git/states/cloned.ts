import { arg } from '../../../engine/context/arg.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged } from '../../../engine/context/plan.ts';
import { redact } from '../../../system/files/download.ts';
import { flags, operand } from '../../../system/tool.ts';
import { Git, gitRemoteArgs } from '../git.ts';
import { inspectTarget, newClone, occupied } from './target.ts';

export const cloned = defineState({
  summary: 'Keep a clone of the repository at the URL `name`, and never update it.',
  args: { ...gitRemoteArgs, branch: arg.string('The branch to have checked out.') },
  strictArgs: true,
  place: ({ target }) => target,
  async plan(given, context) {
    const { name, target, branch } = given;
    if (branch !== undefined) operand('branch', branch);
    const place = await inspectTarget(context.host, target);
    if (place === 'occupied') return failed(occupied(target));
    if (place === 'free') {
      const clone = async (): Promise<void> =>
        (await Git.open(context, given)).transfer('clone', ...flags({ '--branch': branch }), '--', name, target);
      const where = `to ${target}${branch ? ` with branch '${branch}'` : ''}`;
      const comments = { would: `${redact(name)} would be cloned ${where}`, done: `${redact(name)} cloned ${where}` };
      return change(newClone(name, target), clone, comments);
    }
    if (branch === undefined) return unchanged(`Repository already exists at ${target}`);

    const git = (await Git.open(context, given)).in(target);
    const current = await git.branch();
    // `branch` may be a tag, which leaves HEAD detached.
    const atTag = !current && (await git.commit(`refs/tags/${branch}`)) === (await git.commit('HEAD'));
    if (current === branch || atTag) {
      return unchanged(`Repository already exists at ${target} and is checked out to branch '${branch}'`);
    }
    const comments = { would: `Branch would be changed to '${branch}'`, done: `Branch changed to '${branch}'` };
    return change(
      { branch: { old: current ?? 'HEAD', new: branch } },
      () => git.transfer('checkout', branch, '--'),
      comments,
    );
  },
});
