import type { Call } from '../context/call.ts';
import { openDom0 } from '../minion/dom0.ts';
import { runCall, type CallResult } from '../minion/run-call.ts';
import { untilAborted } from '../transport/aborts.ts';
import { appliesStates } from './calls.ts';
import { DOM0, type FleetRun, type RunOptions, type TargetOutcome } from './run.ts';
import { TargetRecord } from './target-record.ts';
import { matchedNoTop, NO_TOP } from './verdict.ts';

type Dom0Options = RunOptions & Pick<FleetRun, 'dom0Only'>;

async function callDom0({ site, settings, stop, kill }: RunOptions, record: TargetRecord): Promise<CallResult> {
  const { context } = await openDom0(site, settings, record.emit, stop);
  try {
    const work = record.pillar(context).then((pillar) => runCall({ ...context, pillar }, record.call));
    return await untilAborted(work, kill);
  } finally {
    await context.host.close();
  }
}

/** Two runs do not apply states to a Qubes dom0 at once, unless the call says `concurrent=True` as it would to Salt. */
async function callInTurn(options: Dom0Options, record: TargetRecord): Promise<CallResult> {
  const { call } = record;
  if (options.dom0Only || !appliesStates(call) || call.keywords.get('concurrent') === true)
    return callDom0(options, record);
  return (await import('./qube-lock.ts')).withQubeLock(options, DOM0, () => callDom0(options, record));
}

/** Runs a call in dom0, in this process. */
export async function runInDom0(
  options: Dom0Options,
  call: Call,
  { mayMatchNoTop = false } = {},
): Promise<TargetOutcome> {
  const record = new TargetRecord(DOM0, call, options);
  options.onEvent({ target: DOM0, type: 'queued', label: 'black', klass: 'AdminVM' });
  record.phase('rendering');
  const result = await callInTurn(options, record).catch((error: unknown) => record.brokenOff(error));
  return mayMatchNoTop && matchedNoTop(result) ? record.skip(NO_TOP) : record.finish(result);
}
