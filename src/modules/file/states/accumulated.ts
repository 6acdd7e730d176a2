import { equals } from '../../../base/python/compare.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { str } from '../../../base/python/repr.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { failed, unchanged } from '../../../engine/context/plan.ts';
import { accumulatorsOf } from './accumulators.ts';

export const accumulated = defineState({
  summary: 'Gather text for a file.managed template or a file.blockreplace that runs later.',
  details: 'Name that state in `require_in` or `watch_in`. A template finds the list in `accumulator[name]`.',
  args: {
    filename: arg.string('The file that the text is for.').required(),
    text: arg.value('A text, or a list of them. Each is kept once.').required(),
  },
  plan({ name, filename, text }, context) {
    const { low, id, sls } = context.state;
    if (text === null) return failed('No text supplied for accumulator');
    const users = [low.get('require_in') ?? [], low.get('watch_in') ?? []].flat();
    if (users.length === 0)
      return failed(`Orphaned accumulator ${name} in ${sls}:${id}. Name the file's state in require_in.`);

    const accumulators = accumulatorsOf(context, filename);
    const accumulator = accumulators.get(name) ?? { texts: [], users: new Set() };
    accumulators.set(name, accumulator);
    for (const user of users.flatMap((item) => (item instanceof PyDict ? item.values() : [item])))
      accumulator.users.add(str(user));
    for (const item of [text].flat())
      if (!accumulator.texts.some((other) => equals(item, other))) accumulator.texts.push(item);
    return unchanged(`Accumulator ${name} for file ${filename} was charged by text`);
  },
});
