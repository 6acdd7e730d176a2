import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { availablePciDevices, Devices, type DeviceAssignment, type PciDevice } from '../../../qubesd/devices.ts';
import type { Edit } from './edits.ts';
import type { SubjectQube } from './subject.ts';

const LAX = 'no-strict-reset';

const isStrict = ({ options }: DeviceAssignment): boolean => !/^(true|1|yes|on)$/i.test(options.get(LAX) ?? '');

/** `00:14.0`, `00_14.0`, either with a device id after it, or `*:` and a device id. */
function findDevice(wanted: string, available: readonly PciDevice[]): Pick<PciDevice, 'port' | 'deviceId'> {
  const [, place = '', deviceId] = /^(\*|[^.]*\.[^:]*)(?::(.+))?$/.exec(wanted.trim()) ?? [];
  const found = available.find(({ port, address }) => port === place || address === place);
  if (deviceId) return { port: found?.port ?? place.replace(':', '_'), deviceId };
  if (found) return found;
  const hint = `dom0 has: ${available.map(({ address }) => address).join(', ') || 'none'}.`;
  throw new QctlError(`there is no PCI device ${wanted}`, { hint });
}

/** The edits for `pcidevs` and `pci_strictreset`. Devices are only ever added. */
export async function pciEdits(
  qube: SubjectQube,
  wanted: readonly string[],
  strict: boolean | undefined,
): Promise<Edit[]> {
  if (wanted.length === 0) return [];
  const available = await availablePciDevices(qube.admin);
  const devices = qube.readFrom ? await Devices.of(qube.admin, qube.readFrom, 'pci') : undefined;
  const assigned = devices?.assigned.filter(({ mode }) => mode === 'required') ?? [];
  const entries = [...new Set(wanted)].map((name) => {
    const { port, deviceId } = findDevice(name, available);
    const current = assigned.find((other) => other.port === port && (port !== '*' || other.deviceId === deviceId));
    return { name, port, deviceId, current };
  });
  const assign = (base: Omit<DeviceAssignment, 'deviceClass' | 'backend' | 'mode'>): Promise<void> | undefined => {
    const options = new Map(base.options);
    if (strict === false) options.set(LAX, 'True');
    else options.delete(LAX);
    return devices?.assign({ ...base, deviceClass: 'pci', backend: 'dom0', mode: 'required', options });
  };

  const edits: Edit[] = [];
  const added = entries.filter(({ current }) => !current);
  const toReset = entries.flatMap(({ current }) => (current && strict === !isStrict(current) ? [current] : []));
  if (toReset.length > 0 || (added.length > 0 && strict === !assigned.every(isStrict))) {
    const apply = async (): Promise<void> => {
      for (const current of toReset) {
        await devices?.unassign(current);
        await assign(current);
      }
    };
    edits.push({ key: 'pci_strictreset', old: !strict, new: Boolean(strict), apply });
  }
  if (added.length > 0) {
    const old = assigned.map(({ port }) => port);
    const apply = async (): Promise<void> => {
      for (const { port, deviceId } of added) await assign({ port, deviceId, options: new Map() });
    };
    edits.push({ key: 'pcidevs', old, new: [...old, ...added.map(({ name }) => name)], apply });
  }
  return edits;
}
