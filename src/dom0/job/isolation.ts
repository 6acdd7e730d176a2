import { untilAborted } from '../../base/async/aborts.ts';
import { within } from '../../base/async/within.ts';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { stacksAreShown } from '../../base/diagnostics/internal-error.ts';
import { workerCode } from '../../base/installed.ts';
import type { Site } from '../../engine/context/site.ts';
import type { Program } from '../../protocol/from-worker/program.ts';
import { greetWorker, loaderFor, WorkerEndedError, type Worker } from '../../protocol/from-worker/worker-process.ts';
import { START_SETTLE_SECONDS } from '../../qubesd/persist.ts';
import { getProperty, setProperty } from '../../qubesd/properties.ts';
import { startQube } from '../../qubesd/start.ts';
import type { Inventory } from '../plan/inventory.ts';
import {
  createDisposable,
  DisposableNames,
  hasOfflineSpares,
  markAsOwn,
  removeDisposable,
} from '../power/disposables.ts';
import type { Attempt } from './attempt.ts';
import { startInDisposable } from './disposable-worker.ts';
import { startInJail } from './jail.ts';
import { ownNode } from './own-node.ts';
import { callService } from './qrexec.ts';

/** Where the workers of a run are kept. */
export interface Isolation {
  /** A fresh worker for this target. It ends with the attempt. One that is started ahead is told of the target's `turn`. */
  startWorker(target: string, attempt: Attempt, turn?: Promise<void>): Promise<Worker>;
  close(): Promise<void>;
}

function endedWith(attempt: Attempt, program: Program): Program {
  attempt.defer('the worker did not end', () => program.end());
  return program;
}

/** The first jail starts at once, before any job asks for it. */
export function jailIsolation(site: Site): Isolation {
  const code = workerCode(site.workerEntry, stacksAreShown());
  async function startJail(): Promise<Program> {
    const jail = await startInJail(loaderFor(code));
    jail.stdin.write(code);
    return jail;
  }
  const unused = [startJail()];
  // The job that takes it reports its failure.
  void Promise.allSettled(unused);

  async function startWorker(_target: string, attempt: Attempt): Promise<Worker> {
    try {
      const jail = endedWith(attempt, await (unused.pop() ?? startJail()));
      return await untilAborted(greetWorker(jail), attempt.signal);
    } catch (error) {
      if (!(error instanceof WorkerEndedError)) throw error;
      const hint = 'The jail needs util-linux, and root or unprivileged user namespaces. Or use --isolation=dispvm.';
      throw new QctlError(`the jail could not be set up: ${error.errorOutput || error.message}`, { hint });
    }
  }
  async function close(): Promise<void> {
    await Promise.allSettled(unused.splice(0).map(async (jail) => (await jail).end()));
  }
  return { startWorker, close };
}

export function dispvmIsolation(site: Site, inventory: Inventory): Isolation {
  const code = workerCode(site.workerEntry, stacksAreShown());
  const { admin } = inventory;
  const names = new DisposableNames(site);

  const seclude = (name: string): Promise<unknown> =>
    Promise.all([
      // A disposable of its own would be a way round having no network.
      ...['netvm', 'default_dispvm'].map((property) => setProperty(admin, name, property, '')),
      admin.call('admin.vm.feature.Set', name, 'internal', '1'),
      admin.call('admin.vm.feature.Set', name, 'gui', ''),
    ]);

  /** qubesd hands out each preloaded disposable once, and nothing has run in it. */
  async function create(template: string, ownName: string, onNamed: (name: string) => void): Promise<string> {
    if (await hasOfflineSpares(admin, template)) {
      const name = await admin.call('admin.vm.CreateDisposable', template);
      onNamed(name);
      await markAsOwn(admin, name, ownName);
      if ((await getProperty(admin, name, 'netvm')).value === '') return seclude(name).then(() => name);
      await removeDisposable(admin, name);
    }
    onNamed(ownName);
    await createDisposable(admin, ownName, template, (await inventory.links(template)).label, seclude);
    return ownName;
  }

  async function boot(name: string, signal: AbortSignal): Promise<string> {
    signal.throwIfAborted();
    await startQube(admin, name, 'its management disposable');
    return name;
  }

  async function startWorker(target: string, attempt: Attempt, turn?: Promise<void>): Promise<Worker> {
    const template = (await inventory.links(target)).managementDispvm;
    if (!template) {
      const hint = "Set one with 'qubes-prefs management_dispvm default-mgmt-dvm', or use --isolation=jail.";
      throw new QctlError('it has no management_dispvm', { hint });
    }
    const ownName = await names.next();
    attempt.signal.throwIfAborted();
    let made: string | undefined;
    const booted = create(template, ownName, (name) => (made = name)).then((name) => boot(name, attempt.signal));
    attempt.deferLast(`its management disposable ${ownName} was not removed`, async () => {
      await within(START_SETTLE_SECONDS, booted);
      if (made) await removeDisposable(admin, made);
    });
    // Its answer is kept, and so is its failure, for a disposable that turns out to need dom0's Node.
    ownNode().catch(() => undefined);
    const name = await untilAborted(booted, attempt.signal);
    // While the target boots there is time to spare for sending Node. Any sooner, it would slow the jobs that run.
    if (turn && inventory.qubes.get(target)?.state === 'Halted') await untilAborted(turn, attempt.signal);
    async function openShell(): Promise<Program> {
      attempt.signal.throwIfAborted();
      return endedWith(attempt, await callService(site, name, 'qubes.VMShell'));
    }
    return untilAborted(startInDisposable(openShell, code), attempt.signal);
  }
  return { startWorker, close: () => names.close() };
}
