import { arg } from '../../../engine/context/arg.ts';
import { defineState, type StateContext, type StateDefinition } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome, type Plan } from '../../../engine/context/plan.ts';

const CHANGES = { testing: { old: 'Unchanged', new: 'Something pretended to change' } };

export interface Pretence {
  readonly succeeds: boolean;
  readonly changes: boolean;
}

export function pretend({ succeeds, changes }: Pretence, comment: string, would: string): Plan {
  if (!changes) return succeeds ? unchanged(comment) : failed(comment);
  const apply = (): Outcome => ({ failed: !succeeds, changes: CHANGES });
  return { ...change(CHANGES, apply, { would, done: comment }), always: true };
}

/** What every `test` state does when a watched state has changed. */
export function reportWatches(_args: unknown, { state }: StateContext): Plan {
  const comment = 'Watch statement fired.';
  const changes = { 'Requisites with changes': state.changedWatches };
  return { ...change(changes, () => undefined, { would: comment, done: comment }), certain: true };
}

/** A state that touches nothing and always ends in the same way. */
export function pretendingState(summary: string, pretence: Pretence): StateDefinition {
  const ending = pretence.succeeds ? 'successful' : 'failed';
  return defineState({
    summary,
    args: { comment: arg.string('The comment of the result.').default(pretence.succeeds ? 'Success!' : 'Failure!') },
    plan({ comment }, { test }) {
      if (test && !pretence.succeeds && !pretence.changes)
        return failed("If we weren't testing, this would be a failure!");
      return pretend(pretence, comment, `If we weren't testing, this would be ${ending} with changes`);
    },
    onWatch: reportWatches,
  });
}
