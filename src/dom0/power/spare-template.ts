import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { SPARE_PREFIX } from '../../protocol/spare-name.ts';
import type { AdminClient } from '../../qubesd/client.ts';
import { followEvents } from '../../qubesd/events.ts';
import { getFeatures } from '../../qubesd/features.ts';
import { readSettings, writeSettings } from '../../qubesd/qube-settings.ts';
import { findQube } from '../../qubesd/qubes.ts';
import { listRevisions } from '../../qubesd/revisions.ts';
import { isSystemFeature } from '../../qubesd/system-features.ts';
import { volumeFields, volumeSizes } from '../../qubesd/volume-sizes.ts';
import { DOM0 } from '../run/events.ts';
import { newRunId, type Lock } from '../run/lock.ts';
import type { Run } from '../run/run.ts';
import { removeDisposable, runLock } from './disposables.ts';
import { replacingRoot } from './revert-root.ts';
import { RevisionHold } from './revision-hold.ts';

async function copyVolume(admin: AdminClient, volume: string, from: string, to: string): Promise<void> {
  await admin.call('admin.vm.volume.CloneTo', to, volume, await admin.call('admin.vm.volume.CloneFrom', from, volume));
}

export async function requireHalted(admin: AdminClient, template: string): Promise<void> {
  if ((await findQube(admin, template))?.state === 'Halted') return;
  const hint = `Run 'qvm-shutdown --wait ${template}' first.`;
  throw new QctlError(`${template} cannot be rebuilt while it runs`, { hint });
}

/** A template that stands beside another while that is built again: its settings and private volume, on its source's root. */
export class SpareTemplate {
  readonly name: string;
  readonly #lock: Lock;
  #revisions = '';
  /** A boot leaves no revision of a volume that keeps none. */
  #wasStarted = false;
  #unfollow: (() => void) | undefined;

  constructor(
    private readonly run: Run,
    private readonly template: string,
  ) {
    const id = newRunId();
    this.name = SPARE_PREFIX + id;
    this.#lock = runLock(run.options.site, id);
  }

  async create(source: string): Promise<void> {
    const { name, template } = this;
    const { admin } = this.run;
    this.#unfollow = await followEvents(admin, (event) => {
      this.#wasStarted ||= event.subject === template && event.name === 'domain-start';
    });
    await requireHalted(admin, template);
    if ((await findQube(admin, source))?.klass !== 'TemplateVM') throw new QctlError(`there is no template ${source}`);
    await this.#lock.tryTake();
    this.#revisions = await this.#readRevisions();
    const own = await readSettings(admin, template);
    const pool = async (volume: string): Promise<string> =>
      `pool:${volume}=${(await volumeFields(admin, template, volume)).get('pool')}`;
    const fields = [`name=${name}`, `label=${own.properties.get('label')}`, await pool('root'), await pool('private')];
    await admin.call('admin.vm.CreateInPool.TemplateVM', DOM0, '', fields.join(' '));
    const features = new Map([
      ...[...own.features].filter(([key]) => !isSystemFeature(key)),
      ...(await getFeatures(admin, source, isSystemFeature)),
      ['internal', '1'],
    ]);
    const properties = new Map([...own.properties].filter(([key]) => key !== 'autostart'));
    await writeSettings(admin, name, { ...own, properties, features });
    await copyVolume(admin, 'root', source, name);
    await copyVolume(admin, 'private', template, name);
    const [wanted, has] = [await volumeSizes(admin, template), await volumeSizes(admin, name)];
    if (wanted.get('root')! > has.get('root')!)
      await admin.call('admin.vm.volume.Resize', name, 'root', String(wanted.get('root')));
  }

  /** Gives the template the spare's volumes. The root comes last, in one call, so a kill leaves it old or new. */
  async replaceTemplate(): Promise<void> {
    const { name, template, run } = this;
    const { admin } = run;
    await requireHalted(admin, template);
    if ((await this.#readRevisions()) !== this.#revisions || this.#wasStarted)
      throw new QctlError(`${template} was started meanwhile, and what was done there would be lost`);
    const hold = await RevisionHold.read(run, template, { mayChange: true, run: run.history.id });
    try {
      // The old root is the way back, even for a template that keeps no revisions.
      await (hold.root.found === 0 ? hold.keepAll(true) : hold.keepAsUsual());
      await copyVolume(admin, 'private', name, template);
      await replacingRoot(run, template, () => copyVolume(admin, 'root', name, template));
    } finally {
      await hold.release().catch(() => run.warn(`the next run must put back the revisions_to_keep of ${template}`));
    }
  }

  /** What the new system says of itself. */
  async passOnFeatures(): Promise<void> {
    const { admin } = this.run;
    const old = await getFeatures(admin, this.template, isSystemFeature);
    const now = await getFeatures(admin, this.name, isSystemFeature);
    for (const key of old.keys()) if (!now.has(key)) await admin.call('admin.vm.feature.Remove', this.template, key);
    for (const [key, value] of now)
      if (old.get(key) !== value) await admin.call('admin.vm.feature.Set', this.template, key, value);
  }

  /** Where that fails, the free lock tells the next run to try again. */
  remove(): Promise<void> {
    this.#unfollow?.();
    return removeDisposable(this.run.admin, this.name).finally(() => this.#lock.discard());
  }

  async #readRevisions(): Promise<string> {
    return (await listRevisions(this.run.admin, this.template, 'private')).join();
  }
}
