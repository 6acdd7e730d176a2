import { str } from '../../../base/python/repr.ts';
import { arg, type Arg } from '../../../engine/context/arg.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { pretend, reportWatches } from './pretend.ts';

const chance = (doc: string): Arg<boolean> =>
  arg
    .custom('True, False or Random', doc, (value) => {
      if (typeof value === 'boolean') return value;
      return str(value).toLowerCase() === 'random' ? Math.random() < 0.5 : undefined;
    })
    .default(true);

export const configurable = defineState({
  summary: 'End with the given result, changes and comment.',
  args: {
    changes: chance('Whether to report a change.'),
    result: chance('Whether to succeed. A dry run does not fail.'),
    allow_test_mode_failure: arg.flag('Let a dry run fail too.'),
    comment: arg.string('The comment of the result.').default(''),
    warnings: arg.strings('Warnings to add to the result.'),
  },
  plan({ changes, result, comment, warnings, allow_test_mode_failure }, { test }) {
    const said = comment || (test ? 'This is a test' : '');
    return { ...pretend({ succeeds: result || (test && !allow_test_mode_failure), changes }, said, said), warnings };
  },
  onWatch: reportWatches,
});
