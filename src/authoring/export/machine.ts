import { Inventory } from '../../dom0/plan/inventory.ts';
import { selectQubes } from '../../dom0/plan/select.ts';
import { DOM0, type Selection } from '../../dom0/run/events.ts';
import type { AdminClient } from '../../qubesd/client.ts';
import { getFeatures, getTags } from '../../qubesd/features.ts';
import { OWN_PREFIX } from '../../qubesd/named-disposables.ts';
import { getGlobalProperties, getProperties, type Property } from '../../qubesd/properties.ts';
import { readSettings, type QubeSettings } from '../../qubesd/qube-settings.ts';
import { linesOf, type Qube } from '../../qubesd/qubes.ts';
import { volumeSizes } from '../../qubesd/volume-sizes.ts';
import { STOCK_LABELS } from './set-by-qubes.ts';

export interface ExportedQube extends Qube {
  /** The inherited ones too. */
  readonly properties: ReadonlyMap<string, Property>;
  readonly settings: QubeSettings;
  readonly sizes: ReadonlyMap<string, number>;
}

/** All that qubesd knows of the part of a machine that is exported. */
export interface ExportedMachine {
  /** With dom0, if the global properties are wanted. */
  readonly qubes: ReadonlyMap<string, ExportedQube>;
  /** Those among them that were not selected, but that a selected one names. */
  readonly needed: readonly string[];
  /** Every qube of the machine, exported or not. */
  readonly all: ReadonlyMap<string, Qube>;
  readonly globals: ReadonlyMap<string, Property>;
  /** The colours of the labels that were added. */
  readonly labels: ReadonlyMap<string, string>;
}

const qubesAmong = (properties: ReadonlyMap<string, Property>): string[] =>
  [...properties.values()].flatMap(({ type, inherited, value }) => (type === 'vm' && !inherited && value ? value : []));

/** The qubes that must exist for this one's settings to be made. */
export const referencesOf = ({ properties, settings }: ExportedQube): string[] =>
  [...qubesAmong(properties), ...settings.devices.map(({ backend }) => backend)].filter((name) => name !== DOM0);

async function readQube(admin: AdminClient, qube: Qube): Promise<ExportedQube> {
  const { name } = qube;
  const properties = await getProperties(admin, name);
  if (name !== DOM0)
    return { ...qube, properties, settings: await readSettings(admin, name), sizes: await volumeSizes(admin, name) };
  const settings = {
    properties: new Map([...properties].flatMap(([key, { inherited, value }]) => (inherited ? [] : [[key, value]]))),
    features: await getFeatures(admin, name),
    tags: await getTags(admin, name),
    notes: '',
    rules: ['action=accept'],
    devices: [],
  };
  return { ...qube, properties, settings, sizes: new Map() };
}

/** Reads the selected qubes, or all, and those that they name. Disposables that go when they halt are left out. */
export async function readMachine(admin: AdminClient, selection: Selection): Promise<ExportedMachine> {
  const inventory = await Inventory.read(admin);
  const { targets = [], exclude = [], templates, standalones, app } = selection;
  const isWhole = targets.length === 0 && !templates && !standalones && !app;
  const lasting = [...inventory.qubes.values()].filter(({ klass }) => klass !== 'RemoteVM').map(({ name }) => name);
  const selected = (await selectQubes(inventory, isWhole ? { targets: lasting, exclude } : selection)).map(
    ({ name }) => name,
  );
  const hasDom0 = (isWhole || targets.includes(DOM0)) && !exclude.includes(DOM0);
  const globals = hasDom0 ? await getGlobalProperties(admin) : new Map<string, Property>();

  const qubes = new Map<string, ExportedQube>();
  const wanted = new Set([...selected, ...(hasDom0 ? [DOM0, ...qubesAmong(globals)] : [])]);
  for (const name of wanted) {
    if (!lasting.includes(name) || name.startsWith(OWN_PREFIX) || (await inventory.links(name)).isTemporary) continue;
    const qube = await readQube(admin, inventory.qubes.get(name)!);
    qubes.set(name, qube);
    for (const other of referencesOf(qube)) wanted.add(other);
  }

  const labels = new Map<string, string>();
  const worn = [...qubes.values()].map(({ properties }) => properties.get('label')?.value);
  for (const label of linesOf(await admin.call('admin.label.List'))) {
    if (!STOCK_LABELS.includes(label) && (hasDom0 || worn.includes(label)))
      labels.set(label, await admin.call('admin.label.Get', DOM0, label));
  }
  const needed = [...qubes.keys()].filter((name) => name !== DOM0 && !selected.includes(name));
  return { qubes, needed, all: inventory.qubes, globals, labels };
}
