import type { AdminClient } from './client.ts';
import { linesOf } from './qubes.ts';

/** A device that a qube gets whenever it starts. */
export interface DeviceAssignment {
  readonly deviceClass: string;
  readonly backend: string;
  readonly port: string;
  /** `*` for whatever is in the port. */
  readonly deviceId: string;
  readonly mode: string;
  readonly options: ReadonlyMap<string, string>;
}

/** `key='value'` pairs, in which a quote is written `\'`. */
function quotedPairs(line: string): Map<string, string> {
  const pairs = [...line.matchAll(/ ([\w-]+)='((?:\\'|[^'])*)'/g)];
  return new Map(pairs.map(([, key = '', value = '']) => [key, value.replaceAll("\\'", "'")]));
}

function parseAssigned(deviceClass: string, line: string): DeviceAssignment {
  const [, backend = '', port = '', deviceId = '*'] = /^([^+]+)\+([^: ]+)(?::(\S+))?/.exec(line) ?? [];
  const pairs = quotedPairs(line);
  const options = new Map(
    [...pairs].filter(([key]) => key.startsWith('_')).map(([key, value]) => [key.slice(1), value]),
  );
  return { deviceClass, backend, port, deviceId, mode: pairs.get('mode') ?? 'required', options };
}

/** One class of a qube's devices. */
export class Devices {
  private constructor(
    private readonly admin: AdminClient,
    private readonly qube: string,
    readonly assigned: readonly DeviceAssignment[],
  ) {}

  static async of(admin: AdminClient, qube: string, deviceClass: string): Promise<Devices> {
    const lines = linesOf(await admin.call(`admin.vm.device.${deviceClass}.Assigned`, qube));
    const assigned = lines.map((line) => parseAssigned(deviceClass, line));
    return new Devices(admin, qube, assigned);
  }

  async assign(assignment: DeviceAssignment, qube = this.qube): Promise<void> {
    const options = Array.from(assignment.options, ([key, value]) => `_${key}='${value.replaceAll("'", "\\'")}'`);
    await this.call('Assign', qube, assignment, [`mode='${assignment.mode}'`, ...options].join(' '));
  }

  async unassign(assignment: DeviceAssignment): Promise<void> {
    await this.call('Unassign', this.qube, assignment);
  }

  private call(verb: string, qube: string, device: DeviceAssignment, payload = ''): Promise<string> {
    const arg = [device.backend, device.port, device.deviceId].join('+').replaceAll(':', '+').replaceAll('*', '_');
    return this.admin.call(`admin.vm.device.${device.deviceClass}.${verb}`, qube, arg, payload);
  }
}

export interface PciDevice {
  readonly port: string;
  readonly deviceId: string;
  /** Such as `00:14.0`. Behind a bridge, qubesd names the port by a path instead. */
  readonly address: string;
}

export async function availablePciDevices(admin: AdminClient): Promise<PciDevice[]> {
  return linesOf(await admin.call('admin.vm.device.pci.Available')).map((line) => {
    const [, port = '', deviceId = '*'] = /^([^: ]+)(?::(\S+))?/.exec(line) ?? [];
    const address =
      quotedPairs(line)
        .get('_sbdf')
        ?.replace(/^0000:/, '') ?? port.replace('_', ':');
    return { port, deviceId, address };
  });
}

export async function allDevices(admin: AdminClient, qube: string): Promise<Devices[]> {
  const classes = linesOf(await admin.call('admin.deviceclass.List'));
  return Promise.all(classes.map((deviceClass) => Devices.of(admin, qube, deviceClass)));
}
