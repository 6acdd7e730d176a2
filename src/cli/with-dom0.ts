import { openDom0, type Dom0 } from '../dom0/open.ts';
import { DOM0 } from '../dom0/run/events.ts';
import { passOnMessage } from '../ui/report.ts';
import type { CommandLine } from './command-line.ts';
import { setUp, type Setup } from './set-up.ts';

/** For a command that only reads dom0's set-up. Its warnings go to stderr. */
export async function withDom0<T>(
  line: CommandLine,
  use: (dom0: Dom0, setup: Setup) => Promise<T> | T,
  setup = setUp(line),
): Promise<T> {
  const { site, settings, messages } = setup;
  const never = new AbortController().signal;
  const dom0 = await openDom0(site, settings, (event) => passOnMessage({ ...event, target: DOM0 }, messages), never);
  try {
    return await use(dom0, setup);
  } finally {
    await dom0.context.host.close();
  }
}
