import { truthy } from '../../../base/python/compare.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';

export const boolstr = defineFunction({
  effect: 'reads',
  summary: 'Turn a value into one of two words, by its truth.',
  args: {
    value: arg.value('The value to test.').required(),
    true: arg.value('The result for a true value.').default('true'),
    false: arg.value('The result for a false value.').default('false'),
  },
  run: (args) => (truthy(args.value) ? args.true : args.false),
});
