import { setMaxListeners } from 'node:events';
import { showStacksAt } from '../base/diagnostics/internal-error.ts';
import { toDict, type Json } from '../base/python/data.ts';
// eslint-disable-next-line layers/one-way -- A program finds its site as the command does.
import { findSite } from '../cli/site.ts';
import { DOM0, type RunEvent, type RunOptions } from '../dom0/run/events.ts';
import { loadSettings } from '../dom0/settings/load.ts';
import type { Call } from '../engine/context/call.ts';
import { publicEvent, type ProgressEvent } from './results.ts';

export interface CommonOptions {
  /** Where `minion` and `minion.d` are; `/etc/salt` unless set. */
  readonly configDir?: string;
  readonly isolation?: 'dispvm' | 'jail';
  /** The time limit for each qube. */
  readonly timeoutSeconds?: number;
  readonly maxConcurrency?: number;
  /** Aborting it is like one Ctrl-C: running states end, and everything is cleaned up. */
  readonly signal?: AbortSignal;
  readonly onEvent?: (event: ProgressEvent) => void;
}

export interface StateOptions {
  /** The SLS files to apply; what the tops assign, unless set. */
  readonly sls?: string | readonly string[];
  readonly saltenv?: string;
  readonly pillar?: Readonly<Record<string, Json>>;
  /** Only say what would change. */
  readonly test?: boolean;
}

/** @internal */
export function applyCall({ sls, saltenv, pillar, test }: StateOptions): Call {
  const args = sls === undefined ? [] : [[sls].flat().join(',')];
  return { fn: 'state.apply', args, keywords: toDict({ saltenv, pillar, test }) };
}

/** @internal */
export function runOptions(given: CommonOptions): RunOptions {
  const onEvent = (event: RunEvent): void => {
    const shown = publicEvent(event);
    try {
      if (shown) given.onEvent?.(shown);
    } catch (error) {
      // A listener's fault must not keep a run from cleaning up after itself.
      process.emitWarning(error instanceof Error ? error : String(error));
    }
  };
  const site = findSite();
  const settings = loadSettings(site, given.configDir, (diagnostic) =>
    onEvent({ target: DOM0, type: 'warning', diagnostic }),
  ).with({
    qctl_isolation: given.isolation,
    qctl_timeout: given.timeoutSeconds,
    qctl_max_concurrency: given.maxConcurrency,
  });
  showStacksAt(settings.string('log_level'));
  // Every qube at work listens to both. The caller's own signal keeps its limit.
  const [stop, kill] = [AbortSignal.any(given.signal ? [given.signal] : []), new AbortController().signal];
  setMaxListeners(0, stop, kill);
  return { site, settings, onEvent, stop, kill };
}
