import { equals } from '../../../base/python/compare.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged } from '../../../engine/context/plan.ts';
import { GrainPath } from '../../../system/grains-file.ts';
import { delimiterArg as delimiter } from '../../../system/lookup.ts';

export const present = defineState({
  summary: "Keep a grain at a value, in the target's grains file.",
  details: 'The templates of this run have been rendered already, so they see the new value from the next run on.',
  args: {
    value: arg.value('The value.').required(),
    delimiter,
    force: arg.flag('Replace a list or a mapping, or replace a value with one.'),
  },
  strictArgs: true,
  place: () => '/etc/salt/grains',
  plan({ name, value, delimiter, force }, context) {
    const grain = new GrainPath(context, name, delimiter);
    if (grain.value !== undefined && equals(grain.value, value)) return unchanged('Grain is already set');
    const refusal = force ? undefined : grain.whyNotReplaceable(value);
    if (refusal) return failed(refusal);
    return change(
      grain.value === undefined ? { new: name } : { changed: { [name]: value } },
      async () => ({ changes: await grain.store(value, { force }) }),
      { would: `Grain ${name} would be set`, done: `Set grain ${name}` },
    );
  },
});
