import { QctlError } from '../../diagnostics/diagnostic.ts';
import { availablePciDevices, Devices } from '../../qubesd/devices.ts';
import { linesOf, listQubes, pairsOf } from '../../qubesd/qubes.ts';
import { pciNumbers } from '../model/pci-numbers.ts';
import { misuse, needQube, print, printTable, type Invocation, type Tool } from './tool.ts';

/** What `xl info` reports where the fleet sets no memory. */
const STOCK_MEMORY = '16384';

function bytesOf(size = ''): number {
  const [, digits, unit = '', binary] = /^(\d+) ?(?:([KMGT])(i)?)?B?$/i.exec(size) ?? misuse(`'${size}' is no size`);
  return Number(digits) * (binary ? 1024 : 1000) ** (unit ? 'KMGT'.indexOf(unit.toUpperCase()) + 1 : 0);
}

async function listVolumes({ admin }: Invocation, names: readonly string[]): Promise<void> {
  const rows = [['POOL:VOLUME', 'VMNAME', 'VOLUME_NAME']];
  for (const qube of names.length > 0 ? names : (await listQubes(admin)).map(({ name }) => name)) {
    for (const volume of linesOf(await admin.call('admin.vm.volume.List', qube))) {
      const info = pairsOf(linesOf(await admin.call('admin.vm.volume.Info', qube, volume)));
      rows.push([`${info.get('pool')}:${info.get('vid')}`, qube, volume]);
    }
  }
  printTable(rows);
}

export const qvmVolume: Tool = {
  usage: 'list [QUBE...] | info QUBE:VOLUME [PROPERTY] | (extend|resize) [--force] QUBE:VOLUME SIZE',
  flags: 'force|f',
  async run(invocation) {
    const {
      admin,
      has,
      words: [action = 'list', ...words],
    } = invocation;
    if (/^(list|ls|l)$/.test(action)) return listVolumes(invocation, words);
    if (!/^(info|i|extend|resize)$/.test(action)) misuse(`the sandbox does not support the action '${action}'`);
    const [name, volume = misuse('name a volume as QUBE:VOLUME')] = (words[0] ?? '').split(':');
    const { name: qube } = await needQube(admin, name);
    const info = pairsOf(linesOf(await admin.call('admin.vm.volume.Info', qube, volume)));
    if (action.startsWith('i')) {
      return words[1] ? print([info.get(words[1]) ?? misuse(`no such property: ${words[1]}`)]) : printTable([...info]);
    }
    const size = bytesOf(words[1]);
    if (size < Number(info.get('size')) && !has('force'))
      throw new QctlError(`${qube}:${volume} would shrink; give --force for that`);
    await admin.call('admin.vm.volume.Resize', qube, volume, String(size));
  },
};

export const qvmPci: Tool = {
  usage:
    'list | (attach --persistent | assign [--required]) [--option NAME=VALUE] QUBE dom0:PORT | (detach|unassign) QUBE dom0:PORT',
  flags: 'persistent|p required|r option|o=',
  async run({ admin, has, values, words: [action = 'list', name, device = ''] }) {
    const available = await availablePciDevices(admin);
    if (/^(list|ls|l)$/.test(action)) {
      const qubes = name ? [await needQube(admin, name)] : await listQubes(admin);
      const held = await Promise.all(qubes.map((qube) => Devices.of(admin, qube.name, 'pci')));
      const users = (port: string): string =>
        qubes
          .flatMap((qube, index) => (held[index]?.assigned.some((one) => one.port === port) ? qube.name : []))
          .join(', ');
      const rows = available.map(({ port, deviceId }) => [`dom0:${port}`, deviceId, users(port)]);
      return printTable([['BACKEND:DEVID', 'DESCRIPTION', 'USED BY'], ...rows.filter((row) => !name || row[2])]);
    }
    const devices = await Devices.of(admin, (await needQube(admin, name)).name, 'pci');
    const [backend = '', port = misuse('name a device as dom0:PORT')] = device.split(':');
    if (/^(detach|dt|d|unassign|u)$/.test(action)) {
      return devices.unassign(
        devices.assigned.find((one) => one.port === port) ?? misuse(`${name} does not have ${device}`),
      );
    }
    const lasts = /^(assign|s)$/.test(action) || (/^(attach|at|a)$/.test(action) && has('persistent'));
    if (!lasts) misuse('the sandbox supports only assignments that last');
    const mode = has('required') || has('persistent') ? 'required' : 'auto-attach';
    const deviceId = available.find((one) => one.port === port)?.deviceId ?? '*';
    await devices.assign({ deviceClass: 'pci', backend, port, deviceId, mode, options: pairsOf(values('option')) });
  },
};

export const lspci: Tool = {
  usage: '[-n]',
  flags: 'n',
  async run({ admin }) {
    const devices = await availablePciDevices(admin);
    print(
      devices.map(({ address, deviceId }) => {
        const { vendor, device, deviceClass } = pciNumbers(deviceId);
        return `${address} ${deviceClass.slice(0, 4)}: ${vendor}:${device}`;
      }),
    );
  },
};

export const xl: Tool = {
  usage: 'info [FIELD]',
  async run({ admin, words: [action, field] }) {
    if (action !== 'info') misuse('the sandbox supports only info');
    const total = (await admin.call('sandbox.Memory')) || STOCK_MEMORY;
    const facts = new Map(Object.entries({ host: 'dom0', machine: 'x86_64', nr_cpus: '4', total_memory: total }));
    if (field === undefined) print([...facts].map(([name, value]) => `${name.padEnd(23)}: ${value}`));
    else print([facts.get(field) ?? misuse(`the sandbox does not support the field ${field}`)]);
  },
};
