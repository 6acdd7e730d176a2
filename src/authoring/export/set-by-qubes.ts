import { isSystemFeature } from '../../qubesd/system-features.ts';
import type { ExportedQube } from './machine.ts';

// What Qubes sets by itself, and so what an exported tree leaves out.

const OWN_PROPERTIES = new Set(['name', 'qid', 'uuid', 'dispid', 'installed_by_rpm', 'backup_timestamp']);

const BOOKKEEPING = /^(preload-dispvm(-completed|-in-progress)?|deferred-netvm-original|backup-(content|path|size))$/;
const AGENT_SWITCHES = /^(qrexec|gui|vmexec|qubes-firewall)$/;
const PACKAGED_MENUS = /^(default|netvm)-menu-items$/;

const OWN_TAGS = /^((disp-)?created-by|guivm|audiovm|relayvm)-/;

export const hasOwnSystem = (klass: string): boolean => klass === 'TemplateVM' || klass === 'StandaloneVM';

export function chosenProperties({ klass, settings }: ExportedQube): [string, string][] {
  // dom0's layout follows its keyboard.
  const isOwn = (key: string): boolean => OWN_PROPERTIES.has(key) || (klass === 'AdminVM' && key === 'keyboard_layout');
  return [...settings.properties].filter(([key]) => !isOwn(key));
}

export function chosenFeatures({ klass, settings }: ExportedQube): Map<string, string> {
  const isOwn = (name: string, value: string): boolean =>
    isSystemFeature(name) ||
    BOOKKEEPING.test(name) ||
    (name === 'servicevm' && value === '1' && settings.properties.get('provides_network') === 'True') ||
    (hasOwnSystem(klass) && (PACKAGED_MENUS.test(name) || (AGENT_SWITCHES.test(name) && value === '1')));
  return new Map([...settings.features].filter(([name, value]) => !isOwn(name, value)).sort());
}

export const chosenTags = ({ settings }: ExportedQube): string[] => settings.tags.filter((tag) => !OWN_TAGS.test(tag));

/** The installer picks the pools for this disk, and each kernel update makes itself the default. */
export const isOwnGlobal = (key: string, value: string): boolean =>
  key === 'default_pool' || key === 'default_pool_kernel' || (key === 'default_kernel' && /^\d/.test(value));

export const STOCK_LABELS = ['red', 'orange', 'yellow', 'green', 'gray', 'blue', 'purple', 'black'];
export const STOCK_GIB: Readonly<Record<string, readonly number[]>> = { private: [2], root: [10], volatile: [10, 12] };

// A new machine has these from its installer. Where this machine has not, the tree must unset them.

export const INSTALLED_GLOBALS = ['clockvm', 'updatevm', 'default_netvm', 'default_dispvm', 'management_dispvm'];
export const INSTALLED_QUBES = new Map<string, { readonly properties: string[]; readonly features?: string[] }>([
  ['sys-net', { properties: ['netvm', 'provides_network', 'virt_mode'] }],
  ['sys-firewall', { properties: ['netvm', 'provides_network'] }],
  ['default-dvm', { properties: ['template_for_dispvms'] }],
  ['default-mgmt-dvm', { properties: ['netvm', 'template_for_dispvms'], features: ['internal'] }],
]);
