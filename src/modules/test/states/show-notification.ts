import { str } from '../../../base/python/repr.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { unchanged } from '../../../engine/context/plan.ts';
import { reportWatches } from './pretend.ts';

export const showNotification = defineState({
  summary: 'Show a text in the results.',
  args: { text: arg.custom('text', 'What to show.', str).required() },
  plan: ({ text }) => unchanged(text),
  onWatch: reportWatches,
});
