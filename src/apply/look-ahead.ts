import { bindArguments } from '../context/bind-args.ts';
import type { Context } from '../context/context.ts';
import type { Look } from '../host/look.ts';
import { functionOf } from './chunk-index.ts';
import type { Step } from './schedule.ts';

export const STATES_AHEAD = 16;

/** With one of these, a state may well not run, or asks something else first. */
const CONDITIONS = [
  'onlyif',
  'unless',
  'creates',
  'onchanges',
  'onchanges_any',
  'onfail',
  'onfail_any',
  'onfail_all',
  'prereq',
];

function firstLooks({ states }: Context, { node: { chunk } }: Step): readonly Look[] | undefined {
  const definition = states.get(functionOf(chunk));
  if (!definition?.firstLooks || CONDITIONS.some((key) => chunk.low.has(key))) return undefined;
  try {
    return definition.firstLooks(Object.assign(bindArguments('', definition.args, chunk.low), { name: chunk.name }));
  } catch {
    // The state reports its wrong arguments in its turn.
    return undefined;
  }
}

/** Has the host asked at once for what the states from `start` on look at first. Returns the end of those states. */
export function lookAhead(context: Context, steps: readonly Step[], start: number): number {
  const { askAhead } = context;
  if (!askAhead) return steps.length;
  const looks: (readonly Look[])[] = [];
  for (const step of steps.slice(start, start + STATES_AHEAD)) {
    const first = firstLooks(context, step);
    if (!first) break;
    looks.push(first);
  }
  if (looks.length > 0) askAhead(looks.flat());
  return start + looks.length;
}
