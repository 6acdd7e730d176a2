import { decodeText, encodeText } from '../../../base/python/text.ts';
import { withoutByteOrderMark } from '../../../base/source.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { change, unchanged } from '../../../engine/context/plan.ts';
import { describeChange } from '../../../system/files/describe-change.ts';
import { bareLinesOf, joinLines } from '../../../system/files/lines.ts';
import { openSource, sourceArgs } from '../../../system/files/source.ts';
import { extraVariables, isTemplated, templateArgs } from '../../../system/files/template.ts';
import { Crontab, CRONTABS } from '../crontab.ts';
import { jobArgs } from './job-args.ts';

const fileArgs = {
  user: jobArgs.user,
  ...sourceArgs,
  ...templateArgs,
  replace: arg.flag('Replace a crontab that is not empty.', true),
  backup: arg.harmless('No copy of the old crontab is kept.', ''),
};

export const file = defineState({
  summary: "Keep a user's whole crontab as the source `name` has it.",
  args: fileArgs,
  takesVariables: isTemplated,
  place: () => CRONTABS,
  async plan(args, context) {
    const { name, user } = args;
    const crontab = await Crontab.read(context, user);
    const old = joinLines(crontab.lines);
    if (!args.replace && old.trim()) return unchanged(`User ${user} already has a crontab. No changes made`);
    const source = await openSource(context, { ...args, source: name }, extraVariables(fileArgs, context.state.low));
    const lines = bareLinesOf(withoutByteOrderMark(decodeText(await source.bytes())));
    if (joinLines(lines) === old) return unchanged(`Crontab for user ${user} is in the correct state`);
    return change({ diff: describeChange(encodeText(old), encodeText(joinLines(lines))) }, () => crontab.write(lines), {
      would: `Crontab for user ${user} is set to be updated`,
      done: `Crontab for user ${user} was updated`,
    });
  },
});
