import { str } from '../../../base/python/repr.ts';
import { arg } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import type { Host } from '../../../engine/host/host.ts';
import type { SourceRequest } from '../../../system/files/source.ts';
import { templateArgs } from '../../../system/files/template.ts';
import { outputLines, runChecked } from '../../../system/tool.ts';
import { answersIn, checkedAnswer, parseAnswer, setAnswers } from '../debconf.ts';

const path = arg.string('A file for `debconf-set-selections`.').required();
const saltenv = arg.string('The environment of a salt:// address that names none.');

async function selections(host: Host, withEmpty = true): Promise<Map<string, string[][]>> {
  const byOwner = new Map<string, string[][]>();
  for (const answer of outputLines(await runChecked(host, ['debconf-get-selections'])).map(parseAnswer)) {
    if (!answer || !(withEmpty || answer.value)) continue;
    const { owner, question, type, value } = answer;
    byOwner.set(owner, [...(byOwner.get(owner) ?? []), [question, type, value]]);
  }
  return byOwner;
}

async function setFrom(context: Context, request: SourceRequest): Promise<true> {
  await setAnswers(context.host, await answersIn(context, request));
  return true;
}

export const get_selections = defineFunction({
  effect: 'reads',
  summary: 'Each question with its type and answer, by package. It needs debconf-utils.',
  args: { fetchempty: arg.flag('Give questions without an answer too.', true) },
  run: async ({ fetchempty }, { host }) => Object.fromEntries(await selections(host, fetchempty)),
});

export const show = defineFunction({
  effect: 'reads',
  summary: "One package's part of `debconf.get_selections`, or None.",
  args: { name: arg.string('The package.').required() },
  run: async ({ name }, { host }) => (await selections(host)).get(name) ?? null,
});

export const set = defineFunction({
  effect: 'changes',
  summary: 'Answer one question.',
  args: {
    package: arg.string('The package that asks it.').required(),
    question: arg.string('The question.').required(),
    type: arg.string('Its type, such as `boolean`.').required(),
    value: arg.string('The answer.').required(),
  },
  rest: 'More words of the answer.',
  async run({ package: owner, question, type, value }, context, { rest }) {
    const words = [type === 'boolean' ? value.toLowerCase() : value, ...rest.map(str)];
    await setAnswers(context.host, [checkedAnswer(context, { owner, question, type, value: words.join(' ') })]);
    return true;
  },
});

export const set_file = defineFunction({
  effect: 'changes',
  summary: 'Take answers from a file.',
  args: { path, saltenv },
  run: ({ path, saltenv }, context) => setFrom(context, { source: path, saltenv }),
});

export const set_template = defineFunction({
  effect: 'changes',
  summary: 'Take answers from a template.',
  args: { path, ...templateArgs, saltenv },
  run: ({ path, ...request }, context) => setFrom(context, { source: path, ...request }),
});
