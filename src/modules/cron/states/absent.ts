import { defineState } from '../../../engine/context/define-state.ts';
import { change, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { Crontab, CRONTABS } from '../crontab.ts';
import { identifierOf, jobArgs } from './job-args.ts';

export const absent = defineState({
  summary: "Keep a job that `cron.present` made out of a user's crontab.",
  details: 'It takes the arguments of `cron.present`, and finds the job by `identifier` or `name` alone.',
  args: jobArgs,
  place: () => CRONTABS,
  async plan({ name, user, identifier }, context) {
    const command = name.trim();
    const crontab = await Crontab.read(context, user);
    const old = crontab.find(command, identifierOf(command, identifier));
    if (!old) return unchanged(`Cron ${command} already absent`);
    const apply = async (): Promise<Outcome> => {
      await crontab.replace(old, undefined);
      return { changes: { [user]: command }, comment: `Cron ${command} removed from ${user}'s crontab` };
    };
    return change({}, apply, { would: `Cron ${command} is set to be removed` });
  },
});
