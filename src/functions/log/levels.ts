import { arg } from '../../context/arg.ts';
import { defineFunction, type FunctionDefinition } from '../../context/define-function.ts';
import type { LogLevel } from '../../context/events.ts';
import { str } from '../../render/python/repr.ts';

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
