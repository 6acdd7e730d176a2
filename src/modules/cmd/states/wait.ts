import { defineState } from '../../../engine/context/define-state.ts';
import { unchanged } from '../../../engine/context/plan.ts';
import { run } from './run.ts';

export const wait = defineState({
  ...run,
  summary: 'Run `name` in a shell, but only when a watched state has changed.',
  details: undefined,
  plan: () => unchanged(''),
});
