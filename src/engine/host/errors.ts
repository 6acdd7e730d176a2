import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { HostError } from './host.ts';
import { MAX_READ_BYTES } from './limits.ts';

/** The one wording of a failed call, whichever host it failed on. `action` is such as "read /etc/hosts". */
export function cannot(action: string, reason: string, code?: string): HostError {
  return new HostError(`cannot ${action}: ${reason}`, code);
}

export const TOO_LARGE_TO_READ = `it is larger than ${MAX_READ_BYTES / 2 ** 20} MiB, the most that qctl holds in memory`;

export const tooMuchOutput = (program: string, limit: number): HostError =>
  cannot(`run ${program}`, `it printed more than ${limit / 2 ** 20} MiB, and was ended. Send its output to a file`);

/** The agent words it alike. */
export const changedMeanwhile = (path: string): HostError =>
  cannot(`write ${path}`, 'another program is changing it', 'ESTALE');

/** An http(s) address without the password or the query, which may hold a token. */
export function shownUrl(url: string): string {
  return url.replace(/\/\/[^/]*@/, '//').replace(/\?.*/s, '');
}

/** The folder, the user or the shell that a command needs is not there, so it was not tried. */
export class CommandSetUpError extends QctlError {}
