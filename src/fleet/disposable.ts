import type { Call } from '../context/call.ts';
import { QctlError } from '../diagnostics/diagnostic.ts';
import { describeError } from '../diagnostics/format.ts';
import { didYouMean } from '../diagnostics/near-name.ts';
import { AdminClient } from '../qubesd/client.ts';
import { getGlobalProperties } from '../qubesd/properties.ts';
import { waitForBoot } from '../transport/qrexec.ts';
import { runCommand, type CommandStreams } from '../transport/qube-command.ts';
import { topsOf } from './calls.ts';
import { prepareFleet } from './coordinator.ts';
import { createDisposable, DisposableNames, removeDisposable } from './disposable-lifecycle.ts';
import { Inventory } from './inventory.ts';
import { haltNetvms } from './netvms.ts';
import { Power } from './power.ts';
import { runInQubes } from './qubes-pass.ts';
import { resultOf, type Tally } from './result.ts';
import type { FleetResult, RunOptions } from './run.ts';

export interface DisposableOptions extends RunOptions {
  /** The disposable template; the system's default one unless set. */
  readonly from?: string;
  /** Leave it running at the end. It goes when it halts. */
  readonly keep?: boolean;
}

/** A running disposable. Always call `close`. */
export interface DisposableQube {
  readonly name: string;
  apply(call: Call): Promise<FleetResult>;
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

/** Makes a disposable and starts it. If that fails, nothing is left behind. */
export async function openDisposable(options: DisposableOptions): Promise<DisposableQube> {
  const { site, stop, keep = false } = options;
  await prepareFleet(options);
  const inventory = await Inventory.read(new AdminClient(site.qubesdSocket));
  const { admin } = inventory;
  const template = await templateFor(inventory, options.from);
  const [names, power] = [new DisposableNames(site), new Power(site, inventory)];
  // One that is kept must not have a name that the next run would take for a leftover.
  const name = keep ? await admin.call('admin.vm.CreateDisposable', template) : await names.next();

  async function remove(): Promise<string[]> {
    const faults = await removeDisposable(admin, name).then(
      () => [],
      (error: unknown) => [`${name} was not removed: ${describeError(error)}`],
    );
    await names.close();
    return [...faults, ...(await haltNetvms(options, power))];
  }

  async function apply(call: Call): Promise<FleetResult> {
    const tally: Tally = { outcomes: [], errors: [] };
    await runInQubes(options, { call, selection: { targets: [name] }, tops: topsOf(call) }, tally);
    return resultOf(tally, options);
  }

  try {
    if (!keep) await createDisposable(admin, name, template, (await inventory.links(template)).label);
    await power.start(name, stop);
    await waitForBoot(site, name, stop);
  } catch (error) {
    const cause = stop.aborted ? 'interrupted' : describeError(error);
    throw new QctlError([`cannot use a disposable of ${template}: ${cause}`, ...(await remove())].join('\n'));
  }
  const run: DisposableQube['run'] = (argv, streams) => runCommand(site, name, argv, streams, stop);
  return { name, apply, run, close: () => (keep ? power.close().then(() => []) : remove()) };
}
