import { defineState } from '../../../engine/context/define-state.ts';
import { unchanged } from '../../../engine/context/plan.ts';
import { script } from './script.ts';

export const waitScript = defineState({
  ...script,
  summary: 'Copy a script to the target and run it, but only when a watched state has changed.',
  plan: () => unchanged(''),
});
