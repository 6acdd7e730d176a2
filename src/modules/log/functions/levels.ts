import { str } from '../../../base/python/repr.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction, type FunctionDefinition } from '../../../engine/context/define-function.ts';
import type { LogLevel } from '../../../engine/context/events.ts';

const args = { message: arg.value('What to log.').required() };

function logAt(level: LogLevel): FunctionDefinition<typeof args> {
  return defineFunction({
    effect: 'reads',
    summary: `Log a message at the level ${level}, and give True.`,
    args,
    run({ message }, { emit }) {
      emit({ type: 'log', level, message: str(message) });
      return true;
    },
  });
}

export const debug = logAt('debug');
export const info = logAt('info');
export const warning = logAt('warning');
export const error = logAt('error');
export const critical = logAt('critical');
