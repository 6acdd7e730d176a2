import { defineState } from '../../context/define-state.ts';
import { unchanged } from '../../context/plan.ts';
import { planEdits, type Edit } from '../../qvm/edits.ts';
import { featureChange, listFeatures, SWITCH_ARGS, switchValues } from '../../qvm/feature-edits.ts';
import { subjectOf } from '../../qvm/subject.ts';

const PREFIX = 'service.';

const inWords = (value: string | null): string =>
  value === null ? 'Missing' : value === '' ? 'Disabled' : value === '1' ? 'Enabled' : value;

export const service = defineState({
  summary: "Turn a qube's Qubes services on or off. With no list, it reports them.",
  dom0Only: true,
  args: SWITCH_ARGS,
  async plan({ name, ...lists }, context) {
    const qube = await subjectOf(context, name);
    const wanted = switchValues(lists);
    if (wanted.size === 0) return unchanged(await listFeatures(qube, PREFIX));
    const edits: Edit[] = [];
    for (const [key, value] of wanted) {
      const found = await featureChange(qube, PREFIX + key, value);
      if (found) edits.push({ key, old: inWords(found.old), new: inWords(value), apply: found.apply });
    }
    return planEdits('qvm.service', `The services of ${name}`, edits);
  },
});
