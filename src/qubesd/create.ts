import { QctlError } from '../diagnostics/diagnostic.ts';
import { describeError } from '../diagnostics/format.ts';
import type { AdminClient } from './client.ts';
import { allDevices } from './devices.ts';
import { getFeatures, getTags } from './features.ts';
import { getRules, setRules } from './firewall.ts';
import { getGlobalProperties, getProperties, setProperty } from './properties.ts';
import { linesOf, pairsOf, type Qube } from './qubes.ts';

export interface NewQube {
  readonly name: string;
  readonly klass: string;
  readonly label: string;
  /** The default template, unless set. */
  readonly template?: string;
  /** The pool of each volume that is not to be in the default one. */
  readonly pools?: ReadonlyMap<string, string>;
}

const NOT_CLONED = new Set(['name', 'qid', 'uuid', 'dispid', 'template', 'label', 'installed_by_rpm']);

/** Creates a qube and sets it up. qubesd has no transactions, so a qube that is only half set up is removed again. */
export async function createQube(admin: AdminClient, qube: NewQube, setUp: () => Promise<void>): Promise<void> {
  const pools = [...(qube.pools ?? [])].map(([volume, pool]) => `pool:${volume}=${pool}`);
  const method = `admin.vm.${pools.length > 0 ? 'CreateInPool' : 'Create'}.${qube.klass}`;
  await admin.call(method, 'dom0', qube.template, [`name=${qube.name}`, `label=${qube.label}`, ...pools].join(' '));
  try {
    await setUp();
  } catch (error) {
    const fate = await admin.call('admin.vm.Remove', qube.name).then(
      () => `${qube.name} was removed again.`,
      (second: unknown) =>
        `${qube.name} is incomplete and could not be removed (${describeError(second)}); remove it with qvm-remove.`,
    );
    throw new QctlError(describeError(error), { hint: fate });
  }
}

/** The volumes that outlast a halt, each with its pool. */
async function keptVolumes(admin: AdminClient, qube: string): Promise<Map<string, string>> {
  const volumes = new Map<string, string>();
  for (const volume of linesOf(await admin.call('admin.vm.volume.List', qube))) {
    const info = pairsOf(linesOf(await admin.call('admin.vm.volume.Info', qube, volume)));
    if (info.get('save_on_stop') === 'True') volumes.set(volume, info.get('pool') ?? '');
  }
  return volumes;
}

async function copySettings(admin: AdminClient, source: string, name: string): Promise<void> {
  for (const [key, { inherited, value }] of await getProperties(admin, source)) {
    if (!inherited && !NOT_CLONED.has(key)) await setProperty(admin, name, key, value);
  }
  for (const tag of await getTags(admin, source)) {
    if (!tag.startsWith('created-by-')) await admin.call('admin.vm.tag.Set', name, tag);
  }
  const isCloned = (feature: string): boolean =>
    !feature.startsWith('preload-dispvm') || feature === 'preload-dispvm-max';
  for (const [feature, value] of await getFeatures(admin, source, isCloned)) {
    await admin.call('admin.vm.feature.Set', name, feature, value);
  }
  const notes = await admin.call('admin.vm.notes.Get', source);
  if (notes) await admin.call('admin.vm.notes.Set', name, '', notes);
  await setRules(admin, name, await getRules(admin, source));
}

export interface CloneOptions {
  /** Makes a standalone of a template, which leaves the private volume behind. */
  readonly standalone?: boolean;
  /** Runs once the settings are copied, and before the volumes are. */
  readonly adjust: () => Promise<void>;
}

/** What `qvm-clone` does: qubesd has no call for it. */
export async function cloneQube(admin: AdminClient, source: Qube, name: string, options: CloneOptions): Promise<void> {
  const [properties, globals, volumes] = await Promise.all([
    getProperties(admin, source.name),
    getGlobalProperties(admin),
    keptVolumes(admin, source.name),
  ]);
  const defaultPool = (volume: string): string | undefined =>
    (globals.get(`default_pool_${volume}`) ?? globals.get('default_pool'))?.value;
  const qube = {
    name,
    klass: options.standalone ? 'StandaloneVM' : source.klass,
    label: properties.get('label')?.value ?? 'red',
    template: options.standalone ? undefined : properties.get('template')?.value,
    pools: new Map([...volumes].filter(([volume, pool]) => pool !== (defaultPool(volume) ?? pool))),
  };
  if (options.standalone) volumes.delete('private');
  await createQube(admin, qube, async () => {
    await copySettings(admin, source.name, name);
    await options.adjust();
    for (const volume of volumes.keys()) {
      const token = await admin.call('admin.vm.volume.CloneFrom', source.name, volume);
      await admin.call('admin.vm.volume.CloneTo', name, volume, token);
    }
    for (const devices of await allDevices(admin, source.name)) {
      for (const assignment of devices.assigned) await devices.assign(assignment, name);
    }
  });
}
