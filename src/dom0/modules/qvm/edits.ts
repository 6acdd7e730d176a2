import { describeError } from '../../../base/diagnostics/format.ts';
import { toValue, type Data } from '../../../base/python/data.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { change, failed, unchanged, type Plan } from '../../../engine/context/plan.ts';

/** One setting of a qube that differs from what is wanted. */
export interface Edit {
  readonly key: string;
  readonly old: Data;
  readonly new: Data;
  readonly apply: () => Promise<unknown>;
}

/** Makes the edits in order. qubesd saves each at once, so a failure reports those that were made before it. */
export function planEdits(heading: string, what: string, edits: readonly Edit[]): Plan {
  if (edits.length === 0) return unchanged(`[SKIP] ${what} are as wanted`);
  const changesOf = (made: readonly Edit[]): Record<string, Data> =>
    made.length === 0
      ? {}
      : { [heading]: new PyDict(made.map((edit) => [edit.key, toValue({ old: edit.old, new: edit.new })])) };
  const apply = async (): Promise<ReturnType<typeof failed> | undefined> => {
    for (const [index, edit] of edits.entries()) {
      try {
        await edit.apply();
      } catch (error) {
        return failed(`${edit.key}: ${describeError(error)}`, changesOf(edits.slice(0, index)));
      }
    }
    return undefined;
  };
  return change(changesOf(edits), apply, { would: `${what} would be changed`, done: `${what} were changed` });
}
