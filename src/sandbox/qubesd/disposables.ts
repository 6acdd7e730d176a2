import { addTag } from '../model/features.ts';
import type { Fleet } from '../model/fleet.ts';
import { createQube } from '../model/lifecycle.ts';
import { valueOf } from '../model/properties.ts';
import type { QubeRecord } from '../model/state.ts';
import type { SandboxPower } from './power.ts';

export const MAX_PRELOADED = 50;
const LIST = 'preload-dispvm';

/** Unnamed disposables, and the spares that Qubes 4.3 keeps booted and paused. */
export class Disposables {
  constructor(
    private readonly fleet: Fleet,
    private readonly power: SandboxPower,
  ) {
    fleet.listeners.add(({ name, subject }) => {
      if (/:(preload-dispvm-max|default_dispvm)$/.test(name)) this.refill();
      const qube = name === 'domain-unpaused' ? fleet.find(subject) : undefined;
      if (qube && this.isSpare(qube)) this.useUp(qube);
    });
  }

  private sparesOf(template: QubeRecord | undefined): QubeRecord[] {
    return (template?.features.get(LIST) ?? '').split(' ').flatMap((name) => this.fleet.find(name) ?? []);
  }

  private setSpares(template: QubeRecord, spares: readonly QubeRecord[]): void {
    template.features.set(LIST, spares.map(({ name }) => name).join(' '));
  }

  isSpare(qube: QubeRecord): boolean {
    return this.sparesOf(this.fleet.templateOf(qube)).includes(qube);
  }

  private useUp(spare: QubeRecord): void {
    const template = this.fleet.templateOf(spare)!;
    this.setSpares(
      template,
      this.sparesOf(template).filter((other) => other !== spare),
    );
    if (!template.features.get('internal')) spare.features.delete('internal');
    this.refill();
  }

  private make(template: QubeRecord): QubeRecord {
    let name: string;
    do name = `disp${Math.floor(Math.random() * 10_000)}`;
    while (this.fleet.find(name));
    const label = valueOf(this.fleet, template, 'label');
    const qube = createQube(this.fleet, { name, klass: 'DispVM', label, template: template.name });
    qube.properties.set('auto_cleanup', 'True');
    addTag(this.fleet, qube, 'disp-created-by-dom0');
    return qube;
  }

  private wantedOf(template: QubeRecord): number {
    const isDefault = valueOf(this.fleet, undefined, 'default_dispvm') === template.name;
    const global = isDefault ? this.fleet.get('dom0').features.get(`${LIST}-max`) : undefined;
    return Math.min(MAX_PRELOADED, Number(global ?? template.features.get(`${LIST}-max`)) || 0);
  }

  /** Brings each disposable template's spares to the number it asks for. They boot in the background. */
  refill(): void {
    for (const template of this.fleet.all.filter((one) => one.properties.get('template_for_dispvms') === 'True')) {
      const [spares, wanted] = [this.sparesOf(template), this.wantedOf(template)];
      if (spares.length === wanted) continue;
      for (const extra of spares.splice(wanted)) this.power.halt(extra).catch(console.error);
      while (spares.length < wanted) {
        const spare = this.make(template);
        spare.features.set('internal', '1');
        spares.push(spare);
        this.power
          .start(spare)
          .then(() => this.power.setPaused(spare, true))
          .catch(console.error);
      }
      this.setSpares(template, spares);
    }
  }

  async create(template: QubeRecord): Promise<QubeRecord> {
    const spare = this.sparesOf(template).find(({ power }) => power === 'Paused');
    if (!spare) return this.make(template);
    this.useUp(spare);
    await this.power.setPaused(spare, false);
    return spare;
  }
}
