import { decodeText, encodeText } from '../../base/python/text.ts';
import type { Context } from '../../engine/context/context.ts';
import type { Host } from '../../engine/host/host.ts';
import { bareLinesOf, joinLines } from '../../system/files/lines.ts';
import { operand, runChecked, toolFailure } from '../../system/tool.ts';

export const CRONTABS = '/var/spool/cron';

// These three marks are Salt's, so that the jobs that it has written are recognised.
const MANAGED = '# Lines below here are managed by Salt, do not edit';
const IDENTIFIER = 'SALT_CRON_IDENTIFIER:';
const DISABLED = '#DISABLED#';

const JOB = /^(#DISABLED#)?\s*(@\w+|[\d*]\S*(?:\s+\S+){4})\s+(.+)$/;

const VARIABLE = /^\s*([A-Za-z_]\w*)\s*=(.*)$/;

export interface CronJob {
  /** Five fields, or one such as `@reboot`. */
  readonly schedule: readonly string[];
  readonly command: string;
  readonly identifier: string | undefined;
  readonly comment: string;
  readonly disabled: boolean;
}

/** A job and the lines that it takes up, its comment included. */
export interface PlacedJob extends CronJob {
  readonly start: number;
  readonly length: number;
}

export function jobLines({ schedule, command, identifier, comment, disabled }: CronJob): string[] {
  const note = [comment, identifier && IDENTIFIER + identifier].filter(Boolean).join(' ');
  const above = note ? note.split('\n').map((line) => `# ${line}`) : [];
  return [...above, `${disabled ? DISABLED : ''}${schedule.join(' ')} ${command}`];
}

function* managedJobs(lines: readonly string[]): Generator<PlacedJob> {
  let start = lines.indexOf(MANAGED) + 1;
  for (let at = start; start > 0 && at < lines.length; at++) {
    const line = lines[at] ?? '';
    const [, disabled, schedule, command = ''] = JOB.exec(line) ?? [];
    if (schedule) {
      const note = lines.slice(start, at).map((text) => text.replace(/^# ?/, ''));
      const [comment = '', identifier] = note.join('\n').split(IDENTIFIER);
      const job = { schedule: schedule.split(/\s+/), command, identifier, disabled: disabled !== undefined };
      yield { ...job, comment: comment.trimEnd(), start, length: at + 1 - start };
    }
    if (schedule || !line.startsWith('#')) start = at + 1;
  }
}

/** One user's crontab. Lines that are not being changed stay as they are. */
export class Crontab {
  private constructor(
    private readonly host: Host,
    private readonly argv: readonly string[],
    readonly lines: readonly string[],
  ) {}

  static async read({ host, test }: Context, user: string): Promise<Crontab> {
    const account = await host.user(operand('user name', user));
    const argv = account?.uid === host.facts.uid ? ['crontab'] : ['crontab', '-u', user];
    // An earlier state may be the one that installs cron or adds the user.
    if (test && !(account && (await host.which('crontab')))) return new Crontab(host, argv, []);
    const { status, stdout, stderr } = await host.run([...argv, '-l'], { env: { LC_ALL: 'C' } });
    if (status !== 0 && !stderr.includes('no crontab for')) {
      throw toolFailure({ argv, status, stdout: '', stderr: stderr.toString() });
    }
    return new Crontab(host, argv, bareLinesOf(decodeText(stdout)));
  }

  /** A job is known by its identifier, or by its command if it has none. */
  find(command: string, identifier: string | undefined): PlacedJob | undefined {
    const jobs = [...managedJobs(this.lines)];
    return (
      jobs.find((job) => identifier !== undefined && job.identifier === identifier) ??
      jobs.find((job) => job.identifier === undefined && job.command === command)
    );
  }

  /** Puts `job` in the place of `old`. Either may be missing. */
  async replace(old: PlacedJob | undefined, job: CronJob | undefined): Promise<void> {
    const lines = this.#withMark();
    lines.splice(old?.start ?? lines.length, old?.length ?? 0, ...(job ? jobLines(job) : []));
    await this.write(lines);
  }

  /** The value of a variable below Salt's mark. */
  variable(name: string): string | undefined {
    const lines = this.#withMark();
    const settings = lines.slice(lines.indexOf(MANAGED)).map((line) => VARIABLE.exec(line));
    return settings.findLast((setting) => setting?.[1] === name)?.[2]?.trim();
  }

  /** With no value, removes it. A variable holds only for the jobs below it. */
  async setVariable(name: string, value: string | undefined): Promise<void> {
    const all = this.#withMark();
    const start = all.indexOf(MANAGED) + 1;
    const lines = all.filter((line, at) => at < start || VARIABLE.exec(line)?.[1] !== name);
    const end = lines.findIndex((line, at) => at >= start && !VARIABLE.test(line));
    await this.write(
      value === undefined ? lines : lines.toSpliced(end < 0 ? lines.length : end, 0, `${name}=${value}`),
    );
  }

  async write(lines: readonly string[]): Promise<void> {
    await runChecked(this.host, [...this.argv, '-'], { stdin: encodeText(joinLines(lines)) });
  }

  #withMark(): string[] {
    return this.lines.includes(MANAGED) ? [...this.lines] : [...this.lines, MANAGED];
  }
}
