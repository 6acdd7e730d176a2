import { arg } from '../../../engine/context/arg.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { unchanged } from '../../../engine/context/plan.ts';

const idle = arg.value('Has no effect.');

export const sync = defineState({
  summary: 'Succeed with nothing synced: qctl reads the roots on every run and keeps no copy.',
  args: { refresh: idle, extmod_whitelist: idle, extmod_blacklist: idle, clean_pillar_cache: idle },
  plan: () => unchanged('No updates to sync'),
});
