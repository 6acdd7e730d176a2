import { str } from '../../../../base/python/repr.ts';
import type { Value } from '../../../../base/python/value.ts';
import { defineState } from '../../../../engine/context/define-state.ts';
import { unchanged } from '../../../../engine/context/plan.ts';
import { pairsArg } from '../args.ts';
import { planEdits, type Edit } from '../edits.ts';
import { featureChange, listFeatures, SWITCH_ARGS, switchValues } from '../feature-edits.ts';
import { subjectOf } from '../subject.ts';

/** To Qubes any text but the empty one is true, `False` included. */
const stored = (value: Value): string | null =>
  value === null ? null : value === true ? '1' : value === false ? '' : str(value);

export const features = defineState({
  summary: "Set a qube's features. With no list, it reports them.",
  dom0Only: true,
  args: { ...SWITCH_ARGS, set: pairsArg('Features with their values.') },
  async plan({ name, set, ...lists }, context) {
    const qube = await subjectOf(context, name);
    const wanted = new Map<string, Value>([...switchValues(lists), ...set]);
    if (wanted.size === 0) return unchanged(await listFeatures(qube));
    const edits: Edit[] = [];
    for (const [key, value] of wanted) {
      const found = await featureChange(context, qube, key, stored(value));
      if (found) edits.push({ key, new: value, ...found });
    }
    return planEdits('qvm.features', `The features of ${name}`, edits);
  },
});
