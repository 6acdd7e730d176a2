import { str } from '../../../base/python/repr.ts';
import type { Value } from '../../../base/python/value.ts';
import { arg, type Arg } from '../../../engine/context/arg.ts';

const field = (what: string): Arg<string> =>
  arg.string(`${what}, as in a crontab. \`random\`, or a range such as \`1:5\`, picks one and keeps it.`).default('*');

export const jobArgs = {
  user: arg.string('Whose crontab it is.').default('root'),
  identifier: arg.value('What the job is known by, so that its command can change. The command, if not given.'),
  special: arg.string('A schedule such as `@reboot` or `@daily`, in place of the five fields.'),
  minute: field('The minute'),
  hour: field('The hour'),
  daymonth: field('The day of the month'),
  month: field('The month'),
  dayweek: field('The day of the week'),
  comment: arg.string('A comment to write above the job.'),
  commented: arg.flag('Keep the job in the crontab, but turned off.'),
};

/** None asks for a job without an identifier. */
export function identifierOf(command: string, given: Value | undefined): string | undefined {
  if (given === undefined || given === false) return command;
  return given === null || given === '' ? undefined : str(given);
}
