import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { truthy } from '../../../base/python/compare.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { str } from '../../../base/python/repr.ts';
import type { Value } from '../../../base/python/value.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineState, inTheSystem } from '../../../engine/context/define-state.ts';
import { change, unchanged, type Plan } from '../../../engine/context/plan.ts';
import type { Host } from '../../../engine/host/host.ts';
import { templateArgs } from '../../../system/files/template.ts';
import { answersIn, checkedAnswer, missingAnswers, setAnswers, type DebconfAnswer } from '../debconf.ts';

async function planAnswers(host: Host, answers: readonly DebconfAnswer[]): Promise<Plan> {
  const missing = await missingAnswers(host, answers);
  if (missing.length === 0) return unchanged('All specified answers are already set');
  const shown = (prefix: string): Record<string, string> =>
    Object.fromEntries(
      missing.map(({ question, type, value }) => [
        question,
        prefix + (type === 'password' ? '(password hidden)' : value),
      ]),
    );
  return change(shown('New value: '), () => setAnswers(host, missing).then(() => ({ changes: shown('') })), {
    would: 'Debconf selections would have been set.',
    done: 'Debconf selections were set.',
  });
}

function answerOf(owner: string, question: string, given: Value): DebconfAnswer {
  if (!(given instanceof PyDict && given.has('type') && given.has('value')))
    throw new QctlError(`the question ${question} needs a type and a value`, {
      hint: "Write it as {type: string, value: 'text'}.",
    });
  const [type, value] = [str(given.get('type')!), given.get('value') ?? ''];
  if (type === 'boolean' || type === 'seen')
    return { owner, question, type, value: String(truthy(value) && !/^(false|no)$/i.test(str(value))) };
  return { owner, question, type, value: [value].flat().map(str).join(', ') };
}

export const set = defineState({
  summary: "Keep debconf's answers to the questions of the package `name`. The package is not configured again.",
  args: { data: arg.dict('Each question, with its `type` and `value`.').required() },
  place: inTheSystem,
  plan: ({ name, data }, context) =>
    planAnswers(
      context.host,
      [...data].map(([question, given]) => checkedAnswer(context, answerOf(name, str(question), given))),
    ),
});

export const set_file = defineState({
  summary: "Keep debconf's answers as a file for `debconf-set-selections` gives them.",
  args: { source: arg.value('The file.').required(), ...templateArgs },
  place: inTheSystem,
  plan: async (args, context) => planAnswers(context.host, await answersIn(context, args)),
});
