import type { Call } from '../context/call.ts';
import { QctlError } from '../diagnostics/diagnostic.ts';
import { openDom0 } from '../minion/dom0.ts';
import { runCall, type CallResult } from '../minion/run-call.ts';
import { untilAborted } from '../transport/waits.ts';
import { DOM0, type RunOptions, type TargetOutcome } from './run.ts';
import { TargetRecord } from './target-record.ts';
import { matchedNoTop, NO_TOP } from './verdict.ts';

async function callDom0({ site, settings, stop, kill }: RunOptions, record: TargetRecord): Promise<CallResult> {
  const { context } = await openDom0(site, settings, record.emit, stop);
  try {
    const work = record.pillar(context).then((pillar) => runCall({ ...context, pillar }, record.call));
    return await untilAborted(work, kill);
  } catch (error) {
    throw kill.aborted ? new QctlError('interrupted') : error;
  } finally {
    await context.host.close();
  }
}

/** Runs a call in dom0, in this process. */
export async function runInDom0(
  options: RunOptions,
  call: Call,
  { mayMatchNoTop = false } = {},
): Promise<TargetOutcome> {
  const record = new TargetRecord(DOM0, call, options);
  options.onEvent({ target: DOM0, type: 'queued', label: 'black', klass: 'AdminVM' });
  record.phase('rendering');
  const result = await callDom0(options, record).catch((error: unknown) => record.brokenOff(error));
  return mayMatchNoTop && matchedNoTop(result) ? record.skip(NO_TOP) : record.finish(result);
}
