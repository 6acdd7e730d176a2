import { printableLine } from '../../base/diagnostics/printable.ts';
import { HostLostError } from '../../engine/host/host.ts';

const QUOTED_LENGTH = 300;

/** How a call to a qube ended before its time. The status and the last words are the qube's to choose. */
export interface Ending {
  readonly status: number | undefined;
  readonly untrustedStderr: string;
  readonly greeted: boolean;
  readonly inMidFrame: boolean;
}

const NEEDS_PYTHON =
  'qctl needs bash and Python 3.11 or later in a qube. Leave out Windows and Mirage qubes with --exclude.';

function causeOf({ status, untrustedStderr, greeted, inMidFrame }: Ending): [cause: string, hint?: string] {
  if (greeted) {
    const when = inMidFrame ? 'in the middle of an answer' : 'during the run';
    return status === 255 ? [`the qube died or was shut down ${when}`] : [`the connection to the qube ended ${when}`];
  }
  if (status === 125)
    return [
      'qrexec could not reach the qube, or the qube refused the call',
      'Check that it is running and has the qrexec agent.',
    ];
  if (status === 255) return ['the qube died or was shut down before the agent started'];
  if (status === 137) return ['the call to the qube was killed before the agent started'];
  if (status === 127 && /python3/.test(untrustedStderr)) return ['the qube has no Python', NEEDS_PYTHON];
  if (status === 127) return ['the qube has no qubes.VMShell service', NEEDS_PYTHON];
  if (/python|Traceback|SyntaxError/i.test(untrustedStderr))
    return ["the qube's Python did not start the agent", NEEDS_PYTHON];
  if (status === 126)
    return [
      'qrexec refused the call',
      "See 'journalctl -u qubes-qrexec-policy-daemon', and the qube's /etc/qubes-rpc.",
    ];
  return ['the call to the qube ended before the agent started', NEEDS_PYTHON];
}

export function explainEnding(ending: Ending): HostLostError {
  const [cause, hint] = causeOf(ending);
  const status = ending.status === undefined ? '' : ` (status ${ending.status})`;
  const lastLine = ending.untrustedStderr.trim().split('\n').at(-1)?.slice(-QUOTED_LENGTH);
  return new HostLostError(`${cause}${status}${lastLine ? `: ${printableLine(lastLine)}` : ''}`, { hint });
}
