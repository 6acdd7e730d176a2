import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { Crontab, CRONTABS, jobLines } from '../crontab.ts';
import { identifierOf, jobArgs } from './job-args.ts';

/** The fields in their order, with the range that `random` picks from. Every month has a 28th. */
const FIELDS = [
  ['minute', 0, 59],
  ['hour', 0, 23],
  ['daymonth', 1, 28],
  ['month', 1, 12],
  ['dayweek', 0, 6],
] as const;

function fieldValue(given: string, [name, least, most]: (typeof FIELDS)[number], current = '*'): string {
  const value = given.toLowerCase();
  if (!/^\S+$/.test(value)) throw new QctlError(`'${given}' is not a valid ${name}`);
  if (value === 'random' && current !== '*') return current;
  if (value !== 'random' && !/^\d+:\d+$/.test(value)) return value;
  const bounds = value === 'random' ? [least, most] : value.split(':').map(Number);
  const [low, high] = [Math.min(...bounds), Math.max(...bounds)];
  if (Number(current) >= low && Number(current) <= high) return current;
  return String(low + Math.floor(Math.random() * (high - low + 1)));
}

export const present = defineState({
  summary: "Keep the command `name` in a user's crontab.",
  args: jobArgs,
  strictArgs: true,
  place: () => CRONTABS,
  async plan(given, context) {
    const { user, special } = given;
    const command = given.name.trim();
    const identifier = identifierOf(command, given.identifier);
    if (`${command}${identifier}`.includes('\n')) return failed('A cron command and its identifier must be one line');
    if (special !== undefined && !/^@\w+$/.test(special))
      return failed(`special must be like @daily, not '${special}'`);

    const crontab = await Crontab.read(context, user);
    const old = crontab.find(command, identifier);
    const current = old?.schedule.length === FIELDS.length ? old.schedule : [];
    const schedule = special ? [special] : FIELDS.map((field, at) => fieldValue(given[field[0]], field, current[at]));
    const comment = given.comment?.trimEnd() ?? old?.comment ?? '';
    const job = { schedule, command, identifier, comment, disabled: given.commented };
    if (old && jobLines(old).join('\n') === jobLines(job).join('\n'))
      return unchanged(`Cron ${command} already present`);

    const apply = async (): Promise<Outcome> => {
      await crontab.replace(old, job);
      return {
        changes: { [user]: command },
        comment: `Cron ${command} ${old ? 'updated' : `added to ${user}'s crontab`}`,
      };
    };
    return change({}, apply, { would: `Cron ${command} is set to be ${old ? 'updated' : 'added'}` });
  },
});
