import { defineState } from '../../../engine/context/define-state.ts';
import { failed, unchanged } from '../../../engine/context/plan.ts';
import { GrainPath } from '../../../system/grains-file.ts';
import { delimiterArg as delimiter } from '../../../system/lookup.ts';

export const exists = defineState({
  summary: 'Fail unless a grain exists.',
  args: { delimiter },
  strictArgs: true,
  plan: ({ name, delimiter }, context) =>
    new GrainPath(context, name, delimiter).value === undefined
      ? failed('Grain does not exist')
      : unchanged('Grain exists'),
});
