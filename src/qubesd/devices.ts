import { EMPTY_REPLY, isQubesdError, type AdminClient } from './client.ts';
import { linesOf, pairsOf } from './qubes.ts';

/** A device that a qube gets whenever it starts. */
export interface Assignment {
  readonly deviceClass: string;
  readonly backend: string;
  readonly port: string;
  /** `*` for whatever is in the port. Qubes 4.2 knows no other. */
  readonly deviceId: string;
  readonly mode: string;
  readonly options: ReadonlyMap<string, string>;
}

/** `key='value'` pairs, in which a quote is written `\'`. */
function quotedPairs(line: string): Map<string, string> {
  const pairs = [...line.matchAll(/ ([\w-]+)='((?:\\'|[^'])*)'/g)];
  return new Map(pairs.map(([, key = '', value = '']) => [key, value.replaceAll("\\'", "'")]));
}

function parseAssigned(deviceClass: string, line: string): Assignment {
  const [, backend = '', port = '', deviceId = '*'] = /^([^+]+)\+([^: ]+)(?::(\S+))?/.exec(line) ?? [];
  const pairs = quotedPairs(line);
  const options = new Map(
    [...pairs].filter(([key]) => key.startsWith('_')).map(([key, value]) => [key.slice(1), value]),
  );
  return { deviceClass, backend, port, deviceId, mode: pairs.get('mode') ?? 'required', options };
}

function parsePersistent(deviceClass: string, line: string): Assignment[] {
  const [device = '', ...words] = line.split(' ');
  const [backend = '', port = ''] = device.split('+');
  const options = pairsOf(words);
  if (options.get('persistent') !== 'yes') return [];
  options.delete('persistent');
  return [{ deviceClass, backend, port, deviceId: '*', mode: 'required', options }];
}

/** One class of a qube's devices. Qubes 4.2 and 4.3 have different calls, and neither answers the other's. */
export class Devices {
  private constructor(
    private readonly admin: AdminClient,
    private readonly qube: string,
    private readonly legacy: boolean,
    readonly assigned: readonly Assignment[],
  ) {}

  static async of(admin: AdminClient, qube: string, deviceClass: string): Promise<Devices> {
    const list = async (verb: string): Promise<string[]> =>
      linesOf(await admin.call(`admin.vm.device.${deviceClass}.${verb}`, qube));
    try {
      return new Devices(
        admin,
        qube,
        false,
        (await list('Assigned')).map((line) => parseAssigned(deviceClass, line)),
      );
    } catch (error) {
      if (!isQubesdError(error, EMPTY_REPLY)) throw error;
      return new Devices(
        admin,
        qube,
        true,
        (await list('List')).flatMap((line) => parsePersistent(deviceClass, line)),
      );
    }
  }

  async assign(assignment: Assignment, qube = this.qube): Promise<void> {
    const options = [...assignment.options];
    const payload = this.legacy
      ? ['persistent=True', ...options.map(([key, value]) => `${key}=${value}`)]
      : [`mode='${assignment.mode}'`, ...options.map(([key, value]) => `_${key}='${value.replaceAll("'", "\\'")}'`)];
    await this.call(this.legacy ? 'Attach' : 'Assign', qube, assignment, payload.join(' '));
  }

  async unassign(assignment: Assignment): Promise<void> {
    await this.call(this.legacy ? 'Detach' : 'Unassign', this.qube, assignment);
  }

  private call(
    verb: string,
    qube: string,
    { deviceClass, backend, port, deviceId }: Assignment,
    payload = '',
  ): Promise<string> {
    const words = this.legacy ? [backend, port] : [backend, port, deviceId];
    const arg = words.join('+').replaceAll(':', '+').replaceAll('*', '_');
    return this.admin.call(`admin.vm.device.${deviceClass}.${verb}`, qube, arg, payload);
  }
}

export interface PciDevice {
  readonly port: string;
  readonly deviceId: string;
  /** Such as `00:14.0`. Behind a bridge, Qubes 4.3 names the port by a path instead. */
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

/** `pci` and `block` are built in. The others come from packages, and qubesd has no answer for one that is missing. */
export async function allDevices(admin: AdminClient, qube: string): Promise<Devices[]> {
  const found = [await Devices.of(admin, qube, 'pci')];
  for (const deviceClass of ['block', 'usb', 'mic']) {
    try {
      found.push(await Devices.of(admin, qube, deviceClass));
    } catch (error) {
      if (!isQubesdError(error, EMPTY_REPLY, 'ProtocolError', 'PermissionDenied')) throw error;
    }
  }
  return found;
}
