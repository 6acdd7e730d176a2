import { accessSync, constants, existsSync } from 'node:fs';
import path from 'node:path';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { Settings } from '../../base/settings/settings.ts';
import { Attempt } from '../../dom0/job/attempt.ts';
import { dispvmIsolation, jailIsolation, type Isolation } from '../../dom0/job/isolation.ts';
import { Inventory } from '../../dom0/plan/inventory.ts';
import { usesJail } from '../../dom0/run/run-settings.ts';
import { requireQubesd } from '../../dom0/run/run.ts';
import type { Site } from '../../engine/context/site.ts';
import { AdminClient } from '../../qubesd/client.ts';
import { examine, type TellCheck } from './finding.ts';

/** Starts a worker just as a run would, and ends it again. */
async function tryWorker(isolation: Isolation, target: string, stop: AbortSignal): Promise<void> {
  const attempt = new Attempt();
  stop.addEventListener('abort', () => attempt.callOff('interrupted'));
  const [started] = await Promise.allSettled([isolation.startWorker(target, attempt)]);
  const faults = await attempt.cleanUp();
  await isolation.close();
  if (started.status === 'rejected') throw started.reason;
  if (faults.length > 0) throw new QctlError(faults.join('\n'));
}

async function checkDisposables(site: Site, inventory: Inventory, stop: AbortSignal, tell: TellCheck): Promise<void> {
  const users = new Map<string | undefined, string[]>();
  for (const { name, klass } of inventory.qubes.values()) {
    if (!['TemplateVM', 'AppVM', 'StandaloneVM'].includes(klass)) continue;
    const { managementDispvm } = await inventory.links(name);
    users.set(managementDispvm, [...(users.get(managementDispvm) ?? []), name]);
  }
  for (const [template, qubes] of users) {
    if (stop.aborted) return;
    const topic = `management disposable (${template ?? `of ${qubes.join(', ')}`})`;
    await examine(
      tell,
      topic,
      `See whether a disposable of it starts: 'qvm-run --dispvm=${template} true'.`,
      async () => {
        if (template && !(await inventory.links(template)).isDisposableTemplate) {
          throw new QctlError('it is not a disposable template', {
            hint: `qvm-prefs ${template} template_for_dispvms True`,
          });
        }
        await tryWorker(dispvmIsolation(site, inventory), qubes[0]!, stop);
        return 'a worker starts in it';
      },
    );
  }
}

function checkWritable(folder: string): void {
  if (existsSync(folder)) accessSync(folder, constants.W_OK);
  else checkWritable(path.dirname(folder));
}

/** qubesd, qrexec, the logs, and the place where workers run. */
export async function checkQubes(site: Site, settings: Settings, stop: AbortSignal, tell: TellCheck): Promise<void> {
  let inventory: Inventory | undefined;
  await examine(tell, 'qubesd', "See 'systemctl status qubesd'.", async () => {
    requireQubesd(site);
    inventory = await Inventory.read(new AdminClient(site.qubesdSocket));
    return `it answers, and lists ${inventory.qubes.size} qubes`;
  });
  if (!inventory) return;
  const hasClient = await examine(tell, 'qrexec', 'Install the package qubes-core-qrexec-dom0.', () => {
    accessSync(site.qrexecClient, constants.X_OK);
    return site.qrexecClient;
  });
  await examine(tell, 'logs', 'Run qctl with sudo.', () => {
    checkWritable(site.path('/var/log/qubes'));
    return '/var/log/qubes can be written';
  });
  if (usesJail(settings)) {
    const passed = 'a worker starts in it';
    await examine(tell, 'jail', 'Use --isolation=dispvm.', () =>
      tryWorker(jailIsolation(site), '', stop).then(() => passed),
    );
  } else if (hasClient) await checkDisposables(site, inventory, stop, tell);
}
