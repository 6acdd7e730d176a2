import { availablePciDevices, Devices } from '../../qubesd/devices.ts';
import { listQubes, pairsOf } from '../../qubesd/qubes.ts';
import { pciNumbers } from '../model/pci-numbers.ts';
import { misuse, needQube, print, printTable, type Tool } from './tool.ts';

/** What `xl info` reports where the fleet sets no memory. */
const STOCK_MEMORY = '16384';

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
