import { defineState } from '../../../engine/context/define-state.ts';
import { unchanged } from '../../../engine/context/plan.ts';
import { run } from './run.ts';

export const wait = defineState({
  ...run,
  summary: 'Call execution functions, but only when a watched state has changed.',
  plan: () => unchanged(''),
});
