import type { Fleet } from './fleet.ts';
import { pythonBool } from './python-bool.ts';
import type { QubeClass, QubeRecord } from './state.ts';

/** What a default may depend on. */
interface Surroundings {
  readonly fleet: Fleet;
  readonly qube: QubeRecord;
  readonly own: (name: string) => string;
  readonly global: (name: string) => string;
  /** The value in the qube that this one's `via` property names, if it names one. */
  readonly through: (via: string, name: string) => string | undefined;
}

export interface PropertyRule {
  readonly type: 'str' | 'int' | 'bool' | 'vm' | 'label';
  /** Without it, the property has no default. */
  readonly fallback?: string | ((around: Surroundings) => string);
  /** `computed` ones refuse a new value with an exception, and `fixed` ones with an empty reply. */
  readonly access?: 'computed' | 'fixed';
  readonly classes?: readonly QubeClass[];
}

type Fallback = NonNullable<PropertyRule['fallback']>;
const typed =
  (type: PropertyRule['type']) =>
  (fallback?: Fallback, more: Partial<PropertyRule> = {}): PropertyRule => ({ type, fallback, ...more });
const [str, int, bool, vm] = [typed('str'), typed('int'), typed('bool'), typed('vm')];
const computed = { access: 'computed' } as const;

const globally = (name: string) => (around: Surroundings) => around.global(name);
const inherited = (name: string, otherwise: Fallback) => (around: Surroundings) =>
  around.through('template', name) ?? (typeof otherwise === 'string' ? otherwise : otherwise(around));
const ifNetworked = (value: (around: Surroundings) => string) => (around: Surroundings) =>
  around.own('netvm') || around.own('provides_network') === 'True' ? value(around) : '';

const address = ({ qube }: Surroundings): string =>
  `10.${qube.klass === 'DispVM' ? 138 : 137}.${qube.qid >> 8}.${qube.qid & 255}`;
const hasPci = (qube: QubeRecord): boolean => qube.devices.some(({ devclass }) => devclass === 'pci');

function icon({ qube, own }: Surroundings): string {
  const kind = qube.features.get('servicevm') ? 'servicevm' : qube.klass.toLowerCase();
  return `${kind}-${own('label')}`;
}

/** In the order of GetAll. */
export const QUBE_PROPERTIES: Readonly<Record<string, PropertyRule>> = {
  auto_cleanup: bool('False', { classes: ['DispVM'] }),
  autostart: bool('False'),
  backup_timestamp: int(''),
  debug: bool('False'),
  default_user: str(inherited('default_user', 'user')),
  devices_denied: str(''),
  dispid: int(({ qube }) => /^disp(\d+)$/.exec(qube.name)?.[1] ?? String(qube.qid), {
    access: 'fixed',
    classes: ['DispVM'],
  }),
  dns: str(
    ifNetworked(() => '10.139.1.1 10.139.1.2'),
    computed,
  ),
  gateway: str(({ own }) => (own('provides_network') === 'True' ? own('visible_ip') : ''), computed),
  gateway6: str('', computed),
  icon: str(icon, computed),
  include_in_backups: bool(({ qube }) => pythonBool(qube.properties.get('auto_cleanup') !== 'True')),
  installed_by_rpm: bool('False'),
  ip: str(ifNetworked(address)),
  ip6: str(''),
  kernel: str(inherited('kernel', globally('default_kernel'))),
  keyboard_layout: str('us++'),
  klass: str(({ qube }) => qube.klass, computed),
  label: { type: 'label' },
  mac: str('00:16:3e:5e:6c:00'),
  maxmem: int((around) => (hasPci(around.qube) ? '0' : inherited('maxmem', '4000')(around))),
  memory: int(inherited('memory', '400')),
  name: str(({ qube }) => qube.name, { access: 'fixed' }),
  provides_network: bool('False'),
  qid: int(({ qube }) => String(qube.qid), { access: 'fixed' }),
  qrexec_timeout: int(inherited('qrexec_timeout', globally('default_qrexec_timeout'))),
  shutdown_timeout: int(inherited('shutdown_timeout', globally('default_shutdown_timeout'))),
  start_time: str(({ qube }) => (qube.boot ? String(qube.boot.time / 1000) : ''), computed),
  stubdom_mem: int(''),
  stubdom_uuid: str('', computed),
  stubdom_xid: int('-1', computed),
  template_for_dispvms: bool('False', { classes: ['AppVM', 'StandaloneVM'] }),
  updateable: bool(({ qube }) => pythonBool(!qube.properties.has('template')), computed),
  uuid: str(({ qube }) => qube.uuid, { access: 'fixed' }),
  vcpus: int(inherited('vcpus', '2')),
  virt_mode: str((around) => (hasPci(around.qube) ? 'hvm' : inherited('virt_mode', 'pvh')(around))),
  visible_gateway: str(({ through }) => through('netvm', 'gateway') ?? '', computed),
  visible_gateway6: str('', computed),
  visible_ip: str(({ own }) => own('ip'), computed),
  visible_ip6: str('', computed),
  visible_netmask: str(
    ifNetworked(() => '255.255.255.255'),
    computed,
  ),
  xid: int(({ qube }) => String(qube.boot ? qube.qid : -1), computed),
  audiovm: vm(globally('default_audiovm')),
  bootmode: str('default'),
  default_dispvm: vm(({ qube, own, global }) => (qube.klass === 'DispVM' ? own('template') : global('default_dispvm'))),
  guivm: vm(globally('default_guivm')),
  kernelopts: str(inherited('kernelopts', 'swiotlb=2048')),
  management_dispvm: vm(inherited('management_dispvm', globally('management_dispvm'))),
  netvm: vm(({ qube, global }) => {
    const netvm = global('default_netvm');
    return qube.klass === 'TemplateVM' || netvm === qube.name ? '' : netvm;
  }),
  template: vm(undefined, { classes: ['AppVM', 'DispVM'] }),
};

export const DOM0_PROPERTIES = [
  ...['devices_denied', 'icon', 'include_in_backups', 'keyboard_layout', 'klass', 'label', 'name', 'qid'],
  ...['updateable', 'uuid', 'default_dispvm'],
];

export const GLOBAL_PROPERTIES: Readonly<Record<string, PropertyRule>> = {
  check_updates_vm: bool('True'),
  clockvm: vm(''),
  default_audiovm: vm('dom0'),
  default_dispvm: vm(''),
  default_guivm: vm('dom0'),
  default_kernel: str(),
  default_netvm: vm(''),
  default_pool: str(),
  default_pool_kernel: str(globally('default_pool')),
  default_pool_private: str(globally('default_pool')),
  default_pool_root: str(globally('default_pool')),
  default_pool_volatile: str(globally('default_pool')),
  default_qrexec_timeout: int('60'),
  default_shutdown_timeout: int('60'),
  default_template: vm(),
  management_dispvm: vm(''),
  stats_interval: int('3'),
  updatevm: vm(''),
};
