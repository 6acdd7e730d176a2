import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { typeName } from '../../../base/python/repr.ts';
import { PyTuple, type Value } from '../../../base/python/value.ts';
import { pause } from '../../../engine/apply/retry.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';

export const ping = defineFunction({
  effect: 'reads',
  pillar: 'unused',
  summary: 'True, if the target can be reached.',
  args: {},
  run: () => true,
});
export const alwaysTrue = defineFunction({ effect: 'reads', summary: 'Always True.', args: {}, run: () => true });
export const alwaysFalse = defineFunction({ effect: 'reads', summary: 'Always False.', args: {}, run: () => false });

export const version = defineFunction({
  effect: 'reads',
  summary: 'The version of Salt whose behaviour qctl follows.',
  args: {},
  run: (_args, { grains }) => grains.get('saltversion') ?? null,
});

export const echo = defineFunction({
  effect: 'reads',
  summary: 'Give back the argument.',
  args: { text: arg.value('Any value.').required() },
  run: ({ text }) => text,
});

const anyArguments = { args: {}, rest: 'Any values.', keywords: 'Any named values.' };

export const showArguments = defineFunction({
  effect: 'reads',
  summary: 'Give back the arguments, to show how they were read.',
  ...anyArguments,
  run: (_args, _context, { rest, keywords }) => ({ args: new PyTuple(rest), kwargs: keywords }),
});

export const showKeywords = defineFunction({
  effect: 'reads',
  summary: 'Give back the named arguments.',
  args: {},
  keywords: anyArguments.keywords,
  run: (_args, _context, { keywords }) => keywords,
});

const classOf = (value: Value): string => `<class '${typeName(value)}'>`;

export const showTypes = defineFunction({
  effect: 'reads',
  summary: 'Give the Python type of each argument.',
  ...anyArguments,
  run: (_args, _context, { rest, keywords }) => ({
    args: rest.map(classOf),
    kwargs: new PyDict([...keywords].map(([key, value]) => [key, classOf(value)])),
  }),
});

export const sleep = defineFunction({
  effect: 'reads',
  summary: 'Wait, and then give True.',
  args: { length: arg.number('How many seconds.').required() },
  async run({ length }, { stop }) {
    await pause(length, stop);
    if (stop.aborted) throw new QctlError('interrupted');
    return true;
  },
});

export const retcode = defineFunction({
  effect: 'reads',
  summary: 'End with an exit status, to try how a script handles it.',
  args: { code: arg.integer('The status.').default(42) },
  run({ code }, { setExitCode }) {
    setExitCode(code);
    return true;
  },
});

export const exception = defineFunction({
  effect: 'reads',
  summary: 'Fail with a message. A template can use it to refuse to render.',
  args: { message: arg.string('What to say.').default('Test Exception') },
  run({ message }) {
    throw new QctlError(message);
  },
});
