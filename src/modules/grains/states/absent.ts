import { arg } from '../../../engine/context/arg.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged } from '../../../engine/context/plan.ts';
import { GrainPath } from '../../../system/grains-file.ts';
import { delimiterArg as delimiter } from '../../../system/lookup.ts';

export const absent = defineState({
  summary: "Keep a grain without a value, in the target's grains file.",
  args: {
    destructive: arg.flag('Remove the key too, instead of storing None.'),
    delimiter,
    force: arg.flag('Clear a list or a mapping too.'),
  },
  strictArgs: true,
  place: () => '/etc/salt/grains',
  plan({ name, delimiter, destructive, force }, context) {
    const grain = new GrainPath(context, name, delimiter);
    if (grain.value === undefined || (grain.value === null && !destructive))
      return unchanged(`Grain ${name} is not set`);
    const refusal = force ? undefined : grain.whyNotReplaceable(null);
    if (refusal) return failed(refusal);
    return change(
      destructive ? { deleted: name } : { grain: name, value: null },
      async () => void (await grain.store(null, { destructive, force })),
      { would: `Grain ${name} would be cleared`, done: `Grain ${name} was cleared` },
    );
  },
});
