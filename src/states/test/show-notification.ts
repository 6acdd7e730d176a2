import { arg } from '../../context/arg.ts';
import { defineState } from '../../context/define-state.ts';
import { unchanged } from '../../context/plan.ts';
import { str } from '../../render/python/repr.ts';
import { reportWatches } from './pretend.ts';

export const showNotification = defineState({
  summary: 'Show a text in the results.',
  args: { text: arg.custom('text', 'What to show.', str).required() },
  plan: ({ text }) => unchanged(text),
  onWatch: reportWatches,
});
