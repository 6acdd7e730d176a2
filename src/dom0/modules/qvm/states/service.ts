import { arg } from '../../../../engine/context/arg.ts';
import { defineState } from '../../../../engine/context/define-state.ts';
import { unchanged } from '../../../../engine/context/plan.ts';
import { getFeatures } from '../../../../qubesd/features.ts';
import { planEdits, type Edit } from '../edits.ts';
import { featureChange, listFeatures, SWITCH_ARGS, switchValues } from '../feature-edits.ts';
import { subjectOf } from '../subject.ts';

const PREFIX = 'service.';

/** qubesd gives this one to the clock qube. */
const SET_BY_QUBES = 'service.clocksync';

const inWords = (value: string | null): string =>
  value === null ? 'Missing' : value === '' ? 'Disabled' : value === '1' ? 'Enabled' : value;

export const service = defineState({
  summary: "Turn a qube's Qubes services on or off. With no list, it reports them.",
  dom0Only: true,
  args: {
    ...SWITCH_ARGS,
    set: arg.strings('All those to turn on. Any that no list names is unset, but for `clocksync`, which Qubes sets.'),
  },
  async plan({ name, set, ...lists }, context) {
    const qube = await subjectOf(context, name);
    const wanted = switchValues({ ...lists, enable: [...(set ?? []), ...lists.enable] });
    if (wanted.size === 0 && !set) return unchanged(await listFeatures(qube, PREFIX));
    const isStray = (feature: string): boolean =>
      feature.startsWith(PREFIX) && feature !== SET_BY_QUBES && !wanted.has(feature.slice(PREFIX.length));
    const strays = set && qube.readFrom ? await getFeatures(qube.admin, qube.readFrom, isStray) : [];
    for (const [feature] of strays) wanted.set(feature.slice(PREFIX.length), null);
    const edits: Edit[] = [];
    for (const [key, value] of wanted) {
      const found = await featureChange(context, qube, PREFIX + key, value);
      if (found) edits.push({ key, old: inWords(found.old), new: inWords(value), apply: found.apply });
    }
    return planEdits('qvm.service', `The services of ${name}`, edits);
  },
});
