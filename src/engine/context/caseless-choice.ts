import { str } from '../../base/python/repr.ts';
import { arg, type Arg } from './arg.ts';

/** Like `arg.choice`, in any case. The choices are written in lower case. */
export function caselessChoice<const Choice extends string>(
  choices: readonly Choice[],
  doc: string,
): Arg<Choice | undefined> {
  return arg.custom(`one of ${choices.join(', ')}`, doc, (value) =>
    choices.find((choice) => choice === str(value).toLowerCase()),
  );
}
