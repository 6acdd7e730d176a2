import fs from 'node:fs';
import { putFile } from '../files.ts';
import type { Layout } from '../layout.ts';

export const CLASSES = ['AppVM', 'TemplateVM', 'StandaloneVM', 'DispVM'] as const;
export type QubeClass = (typeof CLASSES)[number] | 'AdminVM';

export interface PciRecord {
  readonly port: string;
  readonly id: string;
  readonly vendor: string;
  readonly product: string;
}

export interface StoredAssignment {
  readonly devclass: string;
  readonly backend: string;
  readonly port: string;
  /** `*` for whatever is on the port. */
  readonly id: string;
  readonly mode: string;
  readonly options: Readonly<Record<string, string>>;
}

/** The volumes that can outlast a halt. */
export type KeptVolume = 'root' | 'private';

export interface StoredRevision {
  readonly id: string;
  readonly size?: number;
  /** Of a root volume. A private volume's revision is a folder. */
  readonly layers?: readonly string[];
}

export interface VolumeRevisions {
  toKeep: number;
  /** Oldest first. */
  readonly list: StoredRevision[];
  /** The time in the newest id that was given out. */
  lastTime: number;
}

export interface QubeRecord {
  readonly name: string;
  readonly klass: QubeClass;
  readonly qid: number;
  readonly uuid: string;
  power: 'Halted' | 'Transient' | 'Running' | 'Paused';
  /** Only those that are set. The others follow their defaults. */
  readonly properties: Map<string, string>;
  readonly features: Map<string, string>;
  tags: string[];
  notes: string;
  firewall: string[];
  devices: StoredAssignment[];
  readonly sizes: Map<string, number>;
  /** What its own root volume adds to the stock system, oldest first. A blank disk has no list. */
  layers?: string[];
  /** A volume that is not here has none, and keeps one. */
  revisions?: Partial<Record<KeptVolume, VolumeRevisions>>;
  /** While it runs: when it started, and on which layers. */
  boot?: { readonly time: number; readonly layers: readonly string[] };
}

export interface Hardware {
  /** MiB for all qubes but dom0. Without it, there is always enough. */
  readonly memory?: number;
  /** Seconds that each start takes. */
  readonly bootDelay: number;
  /** Seconds that each shutdown takes. */
  readonly haltDelay?: number;
  readonly devices?: readonly PciRecord[];
}

/** All that qubesd knows. */
export interface State
  extends Required<Omit<Hardware, 'memory' | 'haltDelay'>>, Pick<Hardware, 'memory' | 'haltDelay'> {
  readonly properties: Map<string, string>;
  readonly labels: Map<string, string>;
  readonly qubes: Map<string, QubeRecord>;
  lastLayer: number;
}

export const STOCK_LABELS = {
  red: '0xcc0000',
  orange: '0xf57900',
  yellow: '0xedd400',
  green: '0x73d216',
  gray: '0x555555',
  blue: '0x3465a4',
  purple: '0x75507b',
  black: '0x000000',
};

const KERNEL = '6.12.0-1.fc41';
/** A stock dom0 also has the loaders that boot a qube's own kernel. */
export const KERNELS = [KERNEL, 'pvgrub2', 'pvgrub2-pvh'];
export const POOL = 'varlibqubes';
export const KERNEL_POOL = 'linux-kernel';

const STOCK_DEVICES: PciRecord[] = [
  { port: '00_14.0', id: '0x8086:0xa36d::p0c0330', vendor: 'Example', product: 'USB Controller' },
  { port: '00_1f.6', id: '0x8086:0x15bb::p020000', vendor: 'Example', product: 'Ethernet Controller' },
];

export function newRecord(name: string, klass: QubeClass, qid: number, uuid: string): QubeRecord {
  const empty = { properties: new Map(), features: new Map(), sizes: new Map(), tags: [], devices: [], notes: '' };
  return { name, klass, qid, uuid, power: 'Halted', firewall: ['action=accept'], ...empty };
}

export function newState(hardware: Hardware): State {
  const dom0 = newRecord('dom0', 'AdminVM', 0, '00000000-0000-0000-0000-000000000000');
  dom0.power = 'Running';
  dom0.properties.set('label', 'black');
  return {
    ...hardware,
    devices: hardware.devices ?? STOCK_DEVICES,
    properties: new Map(
      Object.entries({ default_kernel: KERNEL, default_pool: POOL, default_pool_kernel: KERNEL_POOL }),
    ),
    labels: new Map(Object.entries(STOCK_LABELS)),
    qubes: new Map([['dom0', dom0]]),
    lastLayer: 0,
  };
}

export function saveState(layout: Layout, state: State): void {
  const text = JSON.stringify(state, (_, value: unknown) => (value instanceof Map ? { entries: [...value] } : value));
  putFile(layout.own('state.json'), text, 0o600);
}

export function loadState(layout: Layout): State {
  return JSON.parse(fs.readFileSync(layout.own('state.json'), 'utf8'), (_, value: { entries?: unknown } | null) =>
    Array.isArray(value?.entries) ? new Map(value.entries as [string, unknown][]) : value,
  ) as State;
}
