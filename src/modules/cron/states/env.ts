import { arg } from '../../../engine/context/arg.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged } from '../../../engine/context/plan.ts';
import { Crontab, CRONTABS } from '../crontab.ts';
import { jobArgs } from './job-args.ts';

export const env_present = defineState({
  summary: "Keep the variable `name` in a user's crontab, above the jobs that `cron.present` made.",
  args: { value: arg.string('Its value; empty unless set.'), user: jobArgs.user },
  strictArgs: true,
  place: () => CRONTABS,
  async plan({ name, value: given, user }, context) {
    const value = given?.trim() || '""';
    if (!/^[A-Za-z_]\w*$/.test(name)) return failed(`'${name}' is not a valid name of a variable`);
    if (/[\r\n]/.test(value)) return failed('The value of a cron variable must be one line');
    const crontab = await Crontab.read(context, user);
    const old = crontab.variable(name);
    if (old === value) return unchanged(`Cron env ${name} already present`);
    return change({}, () => crontab.setVariable(name, value).then(() => ({ changes: { [user]: name } })), {
      would: `Cron env ${name} is set to be ${old === undefined ? 'added' : 'updated'}`,
      done: `Cron env ${name} ${old === undefined ? `added to ${user}'s crontab` : 'updated'}`,
    });
  },
});

export const env_absent = defineState({
  summary: "Keep a variable that `cron.env_present` made out of a user's crontab.",
  args: { user: jobArgs.user },
  strictArgs: true,
  place: () => CRONTABS,
  async plan({ name: given, user }, context) {
    const [name, crontab] = [given.trim(), await Crontab.read(context, user)];
    if (crontab.variable(name) === undefined) return unchanged(`Cron env ${name} already absent`);
    return change({}, () => crontab.setVariable(name, undefined).then(() => ({ changes: { [user]: name } })), {
      would: `Cron env ${name} is set to be removed`,
      done: `Cron env ${name} removed from ${user}'s crontab`,
    });
  },
});
