import type { Entrance, Machines } from '../machines/machines.ts';
import { netvmOf, type PropertyHolder } from '../model/properties.ts';
import type { QubeRecord } from '../model/state.ts';
import type { System } from './call.ts';

/** Commands that enter from outside. A qube that was woken for them goes back to its state when the last one leaves. */
export class Visits {
  open = 0;
  lastLeft = Date.now();
  private readonly borrowed = new Map<QubeRecord, { readonly was: QubeRecord['power']; visitors: number }>();
  /** A new visit must not take a qube that is being put back for one that is meant to run. */
  private returning: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly system: System,
    private readonly machines: Machines,
  ) {}

  private borrow(qube: QubeRecord): QubeRecord[] {
    const chain = [];
    for (let link: PropertyHolder = qube; link; link = netvmOf(this.system.fleet, link)) {
      const loan = this.borrowed.get(link) ?? { was: link.power, visitors: 0 };
      loan.visitors++;
      this.borrowed.set(link, loan);
      chain.push(link);
    }
    return chain;
  }

  private async giveBack(chain: readonly QubeRecord[]): Promise<void> {
    const { fleet, power } = this.system;
    for (const qube of chain) {
      const loan = this.borrowed.get(qube);
      if (!loan || --loan.visitors > 0) continue;
      this.borrowed.delete(qube);
      const isNeeded = fleet.all.some((other) => other.boot && netvmOf(fleet, other) === qube);
      if (loan.was === 'Halted' && !isNeeded) await power.halt(qube, { keep: true });
      if (loan.was === 'Paused') await power.setPaused(qube, true);
    }
  }

  private async visitQube(qube: QubeRecord, stay: (entrance: Entrance) => Promise<unknown>): Promise<void> {
    const { power } = this.system;
    for (let awaited; awaited !== this.returning;) await (awaited = this.returning);
    const chain = this.borrow(qube);
    try {
      await power.start(qube, { atOnce: true });
      if (qube.power === 'Paused') await power.setPaused(qube, false);
      await stay(power.entranceOf(qube));
    } finally {
      await (this.returning = this.returning.then(() => this.giveBack(chain)).catch(console.error));
    }
  }

  async visit(name: string, stay: (entrance: Entrance) => Promise<unknown>): Promise<void> {
    this.open++;
    try {
      if (name === 'dom0') await stay(await this.machines.enterDom0(this.open === 1));
      else await this.visitQube(this.system.fleet.get(name), stay);
    } finally {
      this.open--;
      this.lastLeft = Date.now();
    }
  }
}
