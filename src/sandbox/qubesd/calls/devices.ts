import { raise, refuse } from '../../model/errors.ts';
import type { StoredAssignment, PciRecord } from '../../model/state.ts';
import { lines, type Call, type AdminMethod, type Methods } from '../call.ts';

const DEVICE_CLASSES = ['block', 'mic', 'pci', 'usb'];

const quoted = (fields: Record<string, string>): string =>
  Object.entries(fields)
    .map(([name, value]) => `${name}='${value.replaceAll("'", "\\'")}'`)
    .join(' ');

function describeDevice({ port, id, vendor, product }: PciRecord): string {
  const place = { device_id: id, port_id: port, devclass: 'pci', backend_domain: 'dom0' };
  const details = { product, vendor, interfaces: id.split(':').at(-1) ?? '', _sbdf: `0000:${port.replace('_', ':')}` };
  return `${port}:${id} ${quoted({ ...place, ...details })}`;
}

function describeAssignment({ devclass, backend, port, id, mode, options }: StoredAssignment): string {
  const marked = Object.fromEntries(Object.entries(options).map(([name, value]) => [`_${name}`, value]));
  return `${backend}+${port}:${id} ${quoted({ device_id: id, port_id: port, devclass, backend_domain: backend, mode, ...marked })}`;
}

function deviceOf({ fleet, qube, arg }: Call, devclass: string) {
  const [backend = '', port = refuse('a device is BACKEND+PORT'), ...rest] = arg.split('+');
  fleet.get(backend);
  const id = rest.join(':').replace(/^_?$/, '*');
  const held = qube.devices.find((one) => one.devclass === devclass && one.backend === backend && one.port === port);
  return { backend, port, id, held, title: `${devclass} device ${backend}:${port}:${id}` };
}

function readOptions({ payload }: Call): Pick<StoredAssignment, 'mode' | 'options'> {
  const pairs = Array.from(
    payload.matchAll(/([\w.-]+)='((?:\\'|[^'])*)'/g),
    ([, name = '', value = '']) => [name, value.replaceAll("\\'", "'")] as const,
  );
  const mode = new Map(pairs).get('mode') ?? 'manual';
  if (!['required', 'auto-attach', 'ask-to-attach'].includes(mode)) refuse(`a device cannot be assigned as ${mode}`);
  const options = pairs
    .filter(([name]) => name.startsWith('_'))
    .map(([name, value]) => [name.slice(1), value] as const);
  return { mode, options: Object.fromEntries(options) };
}

function methodsOf(devclass: string): [string, AdminMethod][] {
  const list = (call: Call): string =>
    lines(call.qube.devices.filter((one) => one.devclass === devclass).map(describeAssignment));
  const available = (call: Call): string =>
    lines(devclass === 'pci' && call.qube.qid === 0 ? call.fleet.state.devices.map(describeDevice) : []);
  const assign = (call: Call): void => {
    const { fleet, qube } = call;
    const { held, title, ...device } = deviceOf(call, devclass);
    if (held) raise('DeviceAlreadyAssigned', `'${title} already assigned to ${qube.name}'`);
    if (devclass === 'pci' && !fleet.state.devices.some(({ port }) => port === device.port)) {
      raise('QubesException', `Invalid PCI device: ${device.port}`);
    }
    qube.devices.push({ devclass, ...device, ...readOptions(call) });
  };
  const unassign = (call: Call): void => {
    const { held, title } = deviceOf(call, devclass);
    if (!held) raise('DeviceNotAssigned', `'${title} not assigned to ${call.qube.name}'`);
    call.qube.devices = call.qube.devices.filter((one) => one !== held);
  };
  const methods: Methods = {
    Available: { answer: available },
    Assigned: { answer: list },
    Attached: { answer: (call) => (call.qube.boot ? list(call) : '') },
    Assign: { takes: 'both', to: 'others', answer: assign },
    Unassign: { takes: 'arg', answer: unassign },
  };
  return Object.entries(methods).map(([verb, method]) => [`admin.vm.device.${devclass}.${verb}`, method]);
}

export const deviceMethods: Methods = {
  'admin.deviceclass.List': { to: 'dom0', answer: () => lines(DEVICE_CLASSES) },
  ...Object.fromEntries(DEVICE_CLASSES.flatMap(methodsOf)),
};
