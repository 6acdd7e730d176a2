import { readIfThere } from '../files.ts';
import { setFeature } from './features.ts';
import type { Fleet } from './fleet.ts';
import { createQube } from './lifecycle.ts';
import { setProperty, type PropertyHolder } from './properties.ts';
import type { QubeClass, QubeRecord } from './state.ts';

/** What the Qubes agent in a template reports. Every template here is this machine's system, whatever its name. */
function agentFeatures(): Record<string, string | undefined> {
  const release = readIfThere('/etc/os-release');
  const field = (name: string): string | undefined =>
    new RegExp(`^${name}=["']?([ -~]*?)["']?$`, 'm').exec(release)?.[1];
  return {
    qrexec: '1',
    gui: '1',
    vmexec: '1',
    'default-menu-items': 'firefox-esr.desktop xterm.desktop',
    os: 'Linux',
    'os-distribution': field('ID'),
    'os-distribution-like': field('ID_LIKE'),
    'os-version': field('VERSION_ID'),
    'supported-rpc.qubes.VMRootExec': '1',
  };
}

/** Makes a qube whose root volume holds the stock system. */
export function installTemplate(fleet: Fleet, name: string, klass: QubeClass = 'TemplateVM'): QubeRecord {
  const qube = createQube(fleet, { name, klass, label: 'black' });
  qube.layers = [];
  for (const [feature, value] of Object.entries(agentFeatures())) if (value) setFeature(fleet, qube, feature, value);
  if (klass === 'TemplateVM') setFeature(fleet, qube, 'template-name', name);
  return qube;
}

export function addDefaultFleet(fleet: Fleet): void {
  const set = (holder: PropertyHolder, properties: Record<string, string>): void => {
    for (const [name, value] of Object.entries(properties)) setProperty(fleet, holder, name, value);
  };
  const app = (name: string, label: string): QubeRecord => createQube(fleet, { name, klass: 'AppVM', label });
  set(undefined, { default_template: installTemplate(fleet, 'debian-12').name });
  set(app('sys-net', 'red'), { netvm: '', provides_network: 'True', virt_mode: 'hvm' });
  set(app('sys-firewall', 'green'), { netvm: 'sys-net', provides_network: 'True' });
  set(app('default-dvm', 'red'), { template_for_dispvms: 'True' });
  set(app('default-mgmt-dvm', 'black'), { template_for_dispvms: 'True', netvm: '' });
  setFeature(fleet, fleet.get('default-mgmt-dvm'), 'internal', '1');
  set(undefined, { default_netvm: 'sys-firewall', updatevm: 'sys-firewall', clockvm: 'sys-net' });
  set(undefined, { default_dispvm: 'default-dvm', management_dispvm: 'default-mgmt-dvm' });
}
