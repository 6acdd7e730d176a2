import { showStacksAt } from '../base/diagnostics/internal-error.ts';
import { str } from '../base/python/repr.ts';
import { endedStates } from '../engine/apply/place.ts';
import type { Emit } from '../engine/context/events.ts';
import { maskEvent } from '../engine/context/mask-event.ts';
import { findModules } from '../engine/extend/modules.ts';
import { addPythonGrains } from '../engine/extend/python/slot.ts';
import type { Host } from '../engine/host/host.ts';
import type { Secrets } from '../language/secrets/secrets.ts';
import { qubeCatalogues } from '../minion/catalogue.ts';
import { createContext } from '../minion/create-context.ts';
import { FileWatch } from '../minion/file-marks.ts';
import { collectGrains } from '../minion/grains.ts';
import { errorResult, runCall } from '../minion/run-call.ts';
import type { JobResult } from '../protocol/from-worker/session.ts';
import type { Job } from '../protocol/job.ts';
import { spareIdOf } from '../protocol/spare-name.ts';
import { PRIVATE_VOLUME } from '../system/files/private-volume.ts';
import { encodeResult, shortenEvent } from './fit.ts';
import { attachAgent } from './host/agent-host.ts';
import type { CoordinatorLink } from './link.ts';
import { remoteFiles } from './remote-files.ts';
import { whatQubesUndoes } from './undone.ts';

async function callTarget(
  { id, klass, call, settings, pillar, secrets }: Job,
  host: Host,
  link: CoordinatorLink,
): Promise<JobResult> {
  const emit: Emit = (event) => link.report(shortenEvent(maskEvent(event, secrets.mask)));
  const files = remoteFiles(link);
  const [grains, modules] = await Promise.all([collectGrains(host, id, settings), findModules(files)]);
  // In a rebuild, the states must see the template's own name.
  for (const key of ['host', 'nodename', 'fqdn', 'localhost'])
    if (spareIdOf(str(grains.get(key) ?? ''))) grains.set(key, id);
  const context = await createContext(
    {
      id,
      settings,
      grains,
      pillar,
      secrets,
      host,
      files,
      ...qubeCatalogues,
      dom0: undefined,
      emit,
      stop: link.stop,
    },
    modules,
  );
  await addPythonGrains(context);
  const watch = new FileWatch(host, secrets);
  const called = await runCall({ ...context, host: watch.host }, call);
  // The root volume of an app qube is its template's at each start, and a disposable keeps nothing.
  const lasts = (path: string): boolean => klass !== 'DispVM' && (klass !== 'AppVM' || PRIVATE_VOLUME.test(path));
  const result = { ...called, files: await watch.marks(context.memo.of(endedStates), lasts) };
  const notes = await whatQubesUndoes(host, klass, context.memo.of(endedStates)).catch(() => []);
  const isShown = result.error === undefined && context.functions.get(call.fn)?.pillar === 'shown';
  return isShown ? { ...result, notes } : masked({ ...result, notes }, secrets);
}

/** Only the worker knows what its templates have made from a secret, so nothing leaves it unmasked. */
function masked({ value, error, notes, ...rest }: JobResult, secrets: Secrets): JobResult {
  const { mask } = secrets;
  return { ...rest, value: secrets.maskValue(value), error: error && mask(error), notes: notes?.map(mask) };
}

/** Runs the job's call against the target, and reports its result whatever happens. */
export async function runJob(job: Job, link: CoordinatorLink, adaptHost: (machine: Host) => Host): Promise<void> {
  showStacksAt(job.settings.string('log_level'));
  let host: Host | undefined;
  let message: Buffer;
  try {
    host = adaptHost(await attachAgent(link.target));
    message = encodeResult(await callTarget(job, host, link));
  } catch (error) {
    message = encodeResult(masked(errorResult(error), job.secrets));
  }
  // The coordinator waits for the agent to clean up and hang up.
  void host?.close();
  link.sendResult(message);
}
