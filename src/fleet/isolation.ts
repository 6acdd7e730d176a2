import { workerCode } from '../bundle/installed.ts';
import type { Site } from '../config/site.ts';
import { QctlError } from '../diagnostics/diagnostic.ts';
import { within } from '../host/within.ts';
import { getFeature } from '../qubesd/features.ts';
import { setProperty } from '../qubesd/properties.ts';
import { shellQuote } from '../render/python/shlex.ts';
import { startInJail } from '../transport/jail.ts';
import type { Program } from '../transport/program.ts';
import { callService } from '../transport/qrexec.ts';
import { untilAborted } from '../transport/aborts.ts';
import {
  greetWorker,
  loaderFor,
  NO_NODE,
  OLD_NODE,
  OLDEST_NODE,
  WorkerEndedError,
  type Worker,
} from '../transport/worker-process.ts';
import type { Attempt } from './attempt.ts';
import { createDisposable, DisposableNames, removeDisposable } from './disposable-lifecycle.ts';
import type { Inventory } from './inventory.ts';
import { START_SETTLE_SECONDS } from './persist.ts';
import { startQube } from './power.ts';

/** Where the workers of a run are kept. */
export interface Isolation {
  /** A fresh worker for this target. It ends with the attempt. */
  startWorker(target: string, attempt: Attempt): Promise<Worker>;
  close(): Promise<void>;
}

function greet(program: Program, attempt: Attempt): Promise<Worker> {
  attempt.defer('the worker did not end', () => program.end());
  return untilAborted(greetWorker(program), attempt.signal);
}

/** The first jail starts at once, before any job asks for it. */
export function jailIsolation(code: Buffer = workerCode()): Isolation {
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
      return await greet(await (unused.pop() ?? startJail()), attempt);
    } catch (error) {
      if (!(error instanceof WorkerEndedError)) throw error;
      const hint = 'The jail needs util-linux, and root or unprivileged user namespaces. Or use --isolation=dispvm.';
      throw new QctlError(`the jail could not be set up: ${error.complaints || error.message}`, { hint });
    }
  }
  async function close(): Promise<void> {
    await Promise.allSettled(unused.splice(0).map(async (jail) => (await jail).end()));
  }
  return { startWorker, close };
}

async function withoutNode(inventory: Inventory, dispvmTemplate: string, status: number): Promise<QctlError> {
  const template = (await inventory.chain(dispvmTemplate, 'template')).at(-1) ?? dispvmTemplate;
  const features = ['os-distribution', 'os-distribution-like'].map((name) =>
    getFeature(inventory.admin, template, name),
  );
  const usesApt = /debian|ubuntu|whonix|kali/i.test((await Promise.all(features)).join(' '));
  const install = usesApt ? 'apt-get update && apt-get install -y nodejs' : 'dnf install -y nodejs';
  const found = status === NO_NODE ? 'has no Node' : `has a Node older than ${OLDEST_NODE}`;
  const hint = [
    `Install Node ${OLDEST_NODE} or later there, and then halt that template:`,
    `  qvm-run --user=root --pass-io ${template} '${install}'`,
    `  qvm-shutdown --wait ${template}`,
    `If its distribution has none that new, give ${dispvmTemplate} a newer template.`,
  ];
  return new QctlError(`${template}, the template of the management disposable, ${found}`, { hint: hint.join('\n') });
}

export function dispvmIsolation(site: Site, inventory: Inventory, code: Buffer = workerCode()): Isolation {
  const { admin } = inventory;
  const names = new DisposableNames(site);

  async function boot(name: string, template: string, signal: AbortSignal): Promise<void> {
    await createDisposable(admin, name, template, (await inventory.links(template)).label);
    // A disposable of its own would be a way round having no network.
    for (const property of ['netvm', 'default_dispvm']) await setProperty(admin, name, property, '');
    await admin.call('admin.vm.feature.Set', name, 'internal', '1');
    await admin.call('admin.vm.feature.Set', name, 'gui', '');
    signal.throwIfAborted();
    await startQube(admin, name, 'its management disposable');
  }

  async function startWorker(target: string, attempt: Attempt): Promise<Worker> {
    const template = (await inventory.links(target)).managementDispvm;
    if (!template) {
      const hint = "Set one with 'qubes-prefs management_dispvm default-mgmt-dvm', or use --isolation=jail.";
      throw new QctlError('it has no management_dispvm', { hint });
    }
    const name = await names.next();
    const booted = boot(name, template, attempt.signal);
    attempt.deferLast(`its management disposable ${name} was not removed`, async () => {
      await within(START_SETTLE_SECONDS, booted);
      await removeDisposable(admin, name);
    });
    await untilAborted(booted, attempt.signal);
    const shell = await callService(site, name, 'qubes.VMShell');
    // One line that ends the shell, so that all that follows is Node's input.
    shell.stdin.write(`command -v node >/dev/null || exit ${NO_NODE}; exec node -e ${shellQuote(loaderFor(code))}\n`);
    shell.stdin.write(code);
    return greet(shell, attempt).catch(async (error: unknown) => {
      const status = error instanceof WorkerEndedError ? error.status : undefined;
      throw status === NO_NODE || status === OLD_NODE ? await withoutNode(inventory, template, status) : error;
    });
  }
  return { startWorker, close: () => names.close() };
}
