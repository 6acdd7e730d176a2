import { setTimeout as sleep } from 'node:timers/promises';
import { removeTree } from '../commands.ts';
import type { Layout } from '../layout.ts';
import { GuestInfo } from '../machines/guest-info.ts';
import type { Entrance, Machine, Machines } from '../machines/machines.ts';
import type { Storage } from '../machines/storage.ts';
import { raise } from '../model/errors.ts';
import { featureWithTemplate } from '../model/features.ts';
import type { Fleet } from '../model/fleet.ts';
import { dropReferences, inUse } from '../model/lifecycle.ts';
import { netvmOf, valueOf } from '../model/properties.ts';
import type { QubeRecord } from '../model/state.ts';

/** How long a halt waits for a killed qube's processes to go. */
export const KILL_SECONDS = 10;

/** Starts and ends qubes. Changes to one qube happen one after another. */
export class SandboxPower {
  private readonly running = new Map<QubeRecord, Machine>();
  private readonly turns = new WeakMap<QubeRecord, Promise<unknown>>();

  constructor(
    private readonly layout: Layout,
    private readonly fleet: Fleet,
    private readonly storage: Storage,
    private readonly machines: Machines,
  ) {
    fleet.listeners.add(({ name, subject }) => {
      if (!/^property-\w+:(default_user|(default_)?netvm)$/.test(name)) return;
      for (const qube of this.running.keys()) if (!subject || subject === qube.name) this.openDoor(qube);
    });
  }

  inTurn<T>(qube: QubeRecord, change: () => Promise<T>): Promise<T> {
    const turn = (this.turns.get(qube) ?? Promise.resolve()).then(change, change);
    this.turns.set(qube, turn);
    return turn;
  }

  private infoOf(qube: QubeRecord): GuestInfo {
    return new GuestInfo(this.layout, this.fleet, qube);
  }

  private openDoor(qube: QubeRecord): void {
    const machine = this.running.get(qube);
    const hasAgent = featureWithTemplate(this.fleet, qube, 'qrexec');
    if (machine && hasAgent && qube.power !== 'Transient') this.infoOf(qube).openDoor(machine);
  }

  entranceOf(qube: QubeRecord): Entrance {
    const machine = this.running.get(qube) ?? raise('QubesVMError', `${qube.name} has no system on its disk`);
    return machine.entrance(this.infoOf(qube).networked);
  }

  private checkMemory(qube: QubeRecord): void {
    const { memory } = this.fleet.state;
    if (memory === undefined) return;
    const users = this.fleet.all.filter((other) => other.boot !== undefined || other === qube);
    const wanted = users.reduce((sum, other) => sum + Number(valueOf(this.fleet, other, 'memory')), 0);
    if (wanted > memory) raise('QubesMemoryError', `Not enough memory to start domain '${qube.name}'`);
  }

  private async boot(qube: QubeRecord, seconds: number): Promise<void> {
    const { layers } = this.fleet.rootOwnerOf(qube);
    this.checkMemory(qube);
    qube.power = 'Transient';
    qube.boot = { time: Date.now(), layers: layers ?? [] };
    this.fleet.emit(qube, 'domain-spawn');
    const timeout = Number(valueOf(this.fleet, qube, 'qrexec_timeout'));
    const silent = (): never =>
      raise('QubesVMError', `Cannot connect to qrexec agent for ${timeout} seconds in '${qube.name}'`);
    const delay = sleep(Math.min(seconds, timeout) * 1000);
    if (layers) {
      const template = this.fleet.templateOf(qube);
      if (template && qube.klass === 'DispVM') await this.storage.copyPrivate(template, qube);
      const info = this.infoOf(qube);
      info.writeForBoot();
      const machine = await this.machines.boot(qube, {
        layers,
        networked: info.networked,
        updatesProxy: info.wantsUpdatesProxy,
      });
      this.running.set(qube, machine);
      const died = (): Promise<void> | undefined => (this.running.get(qube) === machine ? this.halt(qube) : undefined);
      machine.ended.then(died).catch(console.error);
    } else if (featureWithTemplate(this.fleet, qube, 'qrexec')) silent();
    await delay;
    if (seconds > timeout) silent();
    qube.power = 'Running';
    this.openDoor(qube);
    this.fleet.emit(qube, 'domain-start');
  }

  /** Where the netvm is a disposable that is deleted for failing, the cause is lost. */
  private async startNetvmOf(qube: QubeRecord, atOnce: boolean): Promise<void> {
    const netvm = netvmOf(this.fleet, qube);
    if (!netvm) return;
    await this.start(netvm, { atOnce }).catch((error: unknown) => {
      throw this.fleet.find(netvm.name) ? error : inUse(netvm);
    });
  }

  /** Starts its netvms first. `atOnce` leaves out the boot delay. */
  start(qube: QubeRecord, { atOnce = false } = {}): Promise<void> {
    const { fleet } = this;
    return this.inTurn(qube, async () => {
      if (fleet.get(qube.name).power !== 'Halted') return;
      try {
        const reason = qube.features.get('prohibit-start');
        if (reason) raise('QubesException', `Qube start is prohibited. Rationale: ${reason}`);
        fleet.emit(qube, 'domain-pre-start');
        await this.startNetvmOf(qube, atOnce);
        const delay = Number(qube.features.get('sandbox.boot-delay') ?? fleet.state.bootDelay) || 0;
        await this.boot(qube, atOnce ? 0 : delay);
      } catch (error) {
        fleet.emit(qube, 'domain-start-failed', { reason: (error as Error).message });
        await this.end(qube);
        if (qube.klass === 'DispVM') await this.forget(qube);
        throw error;
      }
    });
  }

  /** Ends its processes, and keeps what its class keeps. */
  private async end(qube: QubeRecord): Promise<void> {
    const machine = this.running.get(qube);
    this.running.delete(qube);
    this.infoOf(qube).remove();
    await machine?.signal('SIGKILL');
    await Promise.race([machine?.ended, sleep(KILL_SECONDS * 1000, undefined, { ref: false })]);
    const changes = await this.machines.settle(qube);
    if (qube.boot && qube.klass !== 'DispVM') {
      if (!this.fleet.templateOf(qube)) await this.storage.addRevision(qube, 'root');
      await this.storage.addRevision(qube, 'private', this.storage.snapshotOf(qube));
    }
    if (changes && qube.layers) {
      qube.layers = [...(this.machines.layersAreWhole ? [] : qube.layers), this.storage.addLayer(changes)];
    }
    await (qube.klass === 'DispVM' ? this.storage.remove(qube) : removeTree(this.storage.pathOf(qube, 'live')));
    qube.power = 'Halted';
    qube.boot = undefined;
  }

  private async forget(qube: QubeRecord): Promise<void> {
    await this.storage.remove(qube);
    this.fleet.state.qubes.delete(qube.name);
    dropReferences(this.fleet, qube);
    this.fleet.emit(undefined, 'domain-delete', { vm: qube.name });
  }

  /** `keep` spares a disposable that would be removed. */
  halt(qube: QubeRecord, { keep = false } = {}): Promise<void> {
    return this.inTurn(qube, async () => {
      if (qube.power === 'Halted') return;
      await this.end(qube);
      this.fleet.emit(qube, 'domain-stopped');
      for (const name of ['xid', 'stubdom_xid', 'start_time'])
        this.fleet.emit(qube, `property-reset:${name}`, { name });
      this.fleet.emit(qube, 'domain-shutdown');
      if (isTemporary(qube) && !keep) await this.forget(qube);
      await this.storage.removeUnusedLayers();
    });
  }

  setPaused(qube: QubeRecord, paused: boolean): Promise<void> {
    return this.inTurn(qube, async () => {
      if (qube.power === 'Halted') return;
      await this.running.get(qube)?.signal(paused ? 'SIGSTOP' : 'SIGCONT');
      qube.power = paused ? 'Paused' : 'Running';
      this.openDoor(qube);
      this.fleet.emit(qube, paused ? 'domain-paused' : 'domain-unpaused');
    });
  }

  /** `check` runs once the changes before this one are done. */
  remove(qube: QubeRecord, check: () => void): Promise<void> {
    return this.inTurn(qube, async () => {
      this.fleet.get(qube.name);
      check();
      await this.forget(qube);
      await this.storage.removeUnusedLayers();
    });
  }
}

const isTemporary = (qube: QubeRecord): boolean => qube.properties.get('auto_cleanup') === 'True';
