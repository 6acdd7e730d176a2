import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { describeError } from '../../base/diagnostics/format.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import type { Call } from '../../engine/context/call.ts';
import { getFeature } from '../../qubesd/features.ts';
import { getGlobalProperties, getProperty } from '../../qubesd/properties.ts';
import { waitFor, waitForBoot } from '../job/qrexec.ts';
import { runCommand, type CommandStreams } from '../job/qube-command.ts';
import { Inventory } from '../plan/inventory.ts';
import { createDisposable, DisposableNames, removeDisposable } from '../power/disposables.ts';
import { haltNetvms } from '../power/netvms.ts';
import type { Lease } from '../power/power.ts';
import type { RunResult, RunOptions } from './events.ts';
import { passesOfCall } from './passes.ts';
import { Run } from './run.ts';

export interface DisposableRunOptions extends RunOptions {
  /** The disposable template; the system's default one unless set. */
  readonly from?: string;
  /** Leave it running at the end. It goes when it halts. */
  readonly keep?: boolean;
}

/** A running disposable. Always call `close`. */
export interface DisposableQube {
  readonly name: string;
  apply(call: Call): Promise<RunResult>;
  /** Runs a command as the qube's user, and resolves to its exit status. */
  run(argv: readonly string[], streams: CommandStreams): Promise<number>;
  /** Removes it, unless it is to be kept, and halts the netvms that it started. Resolves to the faults. */
  close(): Promise<string[]>;
}

async function templateFor(inventory: Inventory, from: string | undefined): Promise<string> {
  const name = from ?? (await getGlobalProperties(inventory.admin)).get('default_dispvm')?.value;
  if (!name) throw new QctlError('there is no default disposable template', { hint: 'Name one with --from.' });
  if (!inventory.qubes.has(name)) {
    throw new QctlError(`there is no qube '${name}'`, { hint: didYouMean(name, inventory.qubes.keys()) });
  }
  if ((await inventory.links(name)).isDisposableTemplate) return name;
  throw new QctlError(`${name} is not a disposable template`, {
    hint: 'Name an app qube whose template_for_dispvms is True, such as default-dvm.',
  });
}

/** A graphical program cannot start before the session has. */
async function waitForSession({ admin, options }: Run, name: string): Promise<void> {
  const hasGui = await getFeature(admin, name, 'gui', { withTemplate: true });
  if (!hasGui || !(await getProperty(admin, name, 'guivm')).value) return;
  const user = (await getProperty(admin, name, 'default_user')).value;
  await waitFor(options.site, name, 'qubes.WaitForSession', options.stop, user);
}

async function open(run: Run, { from, keep = false }: DisposableRunOptions): Promise<DisposableQube> {
  const { site, stop } = run.options;
  const { admin } = run;
  await run.tidy();
  const inventory = await Inventory.read(admin);
  const template = await templateFor(inventory, from);
  const [names, power] = [new DisposableNames(site), await run.power()];
  // One that is kept must not have a name that the next run would take for a leftover.
  const name = keep ? await admin.call('admin.vm.CreateDisposable', template) : await names.next();
  let lease: Lease | undefined;

  async function remove(): Promise<string[]> {
    const faults = await removeDisposable(admin, name)
      .then(() => lease?.end())
      .then(
        () => [],
        (error: unknown) => [`${name} was not removed: ${describeError(error)}`],
      );
    await names.close();
    return [...faults, ...(await haltNetvms(run, power))];
  }

  try {
    if (!keep) await createDisposable(admin, name, template, (await inventory.links(template)).label);
    lease = power.lease(inventory, name, stop);
    await lease.started;
    await waitForBoot(site, name, stop);
  } catch (error) {
    const cause = stop.aborted ? 'interrupted' : describeError(error);
    throw new QctlError([`cannot use a disposable of ${template}: ${cause}`, ...(await remove())].join('\n'));
  }
  return {
    name,
    apply: (call) => run.perform(passesOfCall(call, { selection: { targets: [name] }, skipDom0: true })),
    async run(argv, streams) {
      await waitForSession(run, name);
      return runCommand(site, name, argv, streams, stop);
    },
    close: () => (keep ? Promise.resolve([]) : remove()).finally(() => run.close()),
  };
}

/** Makes a disposable and starts it. If that fails, nothing is left behind. */
export async function openDisposable(options: DisposableRunOptions): Promise<DisposableQube> {
  const run = new Run(options);
  try {
    return await open(run, options);
  } catch (error) {
    await run.close();
    throw error;
  }
}
