import fs from 'node:fs';
import { shellWord } from '../commands.ts';
import { putFile } from '../files.ts';
import type { Layout } from '../layout.ts';
import type { Fleet } from '../model/fleet.ts';
import { valueOf } from '../model/properties.ts';
import type { QubeRecord } from '../model/state.ts';
import type { Machine } from './machines.ts';
import { proxyOfEnvironment, UPDATES_PROXY } from './updates-proxy.ts';

function qubesDb(fleet: Fleet, qube: QubeRecord): Record<string, string> {
  const template = fleet.templateOf(qube);
  const settings = [...qube.features].flatMap(([name, value]): [string, string][] => {
    const [, kind, key] = /^(service|vm-config)\.(\w[\w.-]*)$/.exec(name) ?? [];
    if (kind === 'service') return [[`qubes-service/${key}`, value ? '1' : '0']];
    return kind ? [[`vm-config/${key}`, value]] : [];
  });
  return {
    name: qube.name,
    type: qube.klass,
    'qubes-release': '4.3',
    'qubes-vm-type': qube.klass === 'StandaloneVM' ? 'AppVM' : qube.klass,
    'qubes-vm-updateable': valueOf(fleet, qube, 'updateable'),
    'qubes-vm-persistence': qube.klass === 'DispVM' ? 'none' : template ? 'rw-only' : 'full',
    ...(template && { 'qubes-base-template': template.name }),
    ...Object.fromEntries(settings),
  };
}

/** A running qube's folder of facts. The qube sees it as /run/qubes, and qrexec-client reads its `door`. */
export class GuestInfo {
  private readonly folder: string;

  constructor(
    layout: Layout,
    private readonly fleet: Fleet,
    private readonly qube: QubeRecord,
  ) {
    this.folder = layout.own('run/qubes', qube.name);
  }

  get networked(): boolean {
    return valueOf(this.fleet, this.qube, 'netvm') !== '';
  }

  get wantsUpdatesProxy(): boolean {
    const service = this.qube.features.get('service.updates-proxy-setup');
    return !this.networked && (service === undefined ? this.qube.klass === 'TemplateVM' : service !== '');
  }

  private flag(name: string, isSet: boolean): void {
    if (isSet) putFile(`${this.folder}/${name}`, '');
    else fs.rmSync(`${this.folder}/${name}`, { force: true });
  }

  private writeNetwork(): void {
    this.flag('uplink', this.networked);
    this.flag('updates-proxy', this.wantsUpdatesProxy);
    const lines = (['http', 'https'] as const).map((scheme) => {
      const proxy = this.wantsUpdatesProxy ? UPDATES_PROXY : this.networked && proxyOfEnvironment(scheme);
      // The address may hold a password, and this file is open to all.
      return proxy && !proxy.includes('@') ? `Acquire::${scheme}::Proxy "${proxy}";\n` : '';
    });
    putFile(`${this.folder}/apt.conf`, lines.join(''));
  }

  writeForBoot(): void {
    for (const [key, value] of Object.entries(qubesDb(this.fleet, this.qube)))
      putFile(`${this.folder}/db/${key}`, `${value}\n`);
    this.writeNetwork();
  }

  /** Lets calls in, or brings what they find up to date. */
  openDoor(machine: Machine): void {
    this.writeNetwork();
    const lines = [
      `boot=${this.qube.boot?.time}`,
      `alive=${shellWord(machine.alive)}`,
      `paused=${this.qube.power === 'Paused' ? 'yes' : ''}`,
      `default_user=${shellWord(valueOf(this.fleet, this.qube, 'default_user'))}`,
      `agent=(${machine.agent(this.networked).map(shellWord).join(' ')})`,
    ];
    putFile(`${this.folder}/door`, `${lines.join('\n')}\n`);
  }

  remove(): void {
    fs.rmSync(this.folder, { recursive: true, force: true });
  }
}
