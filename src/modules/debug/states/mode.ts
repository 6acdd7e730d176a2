import { defineState } from '../../../engine/context/define-state.ts';
import { unchanged } from '../../../engine/context/plan.ts';

export const mode = defineState({
  summary: "Do nothing. Qubes' formulas use it to make their Python modules say more.",
  args: {},
  otherArgs: 'Any argument is accepted, and has no effect.',
  plan: () => unchanged('debug.mode has no effect in qctl'),
});
