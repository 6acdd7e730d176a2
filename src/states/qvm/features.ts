import { defineState } from '../../context/define-state.ts';
import { unchanged } from '../../context/plan.ts';
import { pairsArg } from '../../qvm/args.ts';
import { planEdits, type Edit } from '../../qvm/edits.ts';
import { featureChange, listFeatures, SWITCH_ARGS, switchValues } from '../../qvm/feature-edits.ts';
import { subjectOf } from '../../qvm/subject.ts';
import { str } from '../../render/python/repr.ts';
import type { Value } from '../../render/python/value.ts';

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
      const found = await featureChange(qube, key, stored(value));
      if (found) edits.push({ key, new: value, ...found });
    }
    return planEdits('qvm.features', `The features of ${name}`, edits);
  },
});
