import { QctlError } from '../base/diagnostics/diagnostic.ts';
import { describeError } from '../base/diagnostics/format.ts';
import type { AdminClient } from './client.ts';
import { getGlobalProperties, getProperties } from './properties.ts';
import { readSettings, writeSettings } from './qube-settings.ts';
import { linesOf, type Qube } from './qubes.ts';
import { volumeFields } from './volume-sizes.ts';

export interface NewQube {
  readonly name: string;
  readonly klass: string;
  readonly label: string;
  /** The default template, unless set. */
  readonly template?: string;
  /** The pool of each volume that is not to be in the default one. */
  readonly pools?: ReadonlyMap<string, string>;
}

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
    const info = await volumeFields(admin, qube, volume);
    if (info.get('save_on_stop') === 'True') volumes.set(volume, info.get('pool') ?? '');
  }
  return volumes;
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
    await writeSettings(admin, name, await readSettings(admin, source.name));
    await options.adjust();
    for (const volume of volumes.keys()) {
      const token = await admin.call('admin.vm.volume.CloneFrom', source.name, volume);
      await admin.call('admin.vm.volume.CloneTo', name, volume, token);
    }
  });
}
