import type { Host } from '../../engine/host/host.ts';
import { orNothing, readFact } from '../../system/probe.ts';
import { outputOf } from '../../system/tool.ts';
import type { FoundGrains } from './late.ts';

const GPU_VENDORS = ['nvidia', 'amd', 'ati', 'intel', 'cirrus logic', 'vmware', 'matrox', 'aspeed'];
const GPU_CLASS = /^(VGA compatible|3D|Display) controller$/i;
const DMI = {
  serialnumber: 'product_serial',
  uuid: 'product_uuid',
  biosvendor: 'bios_vendor',
  boardname: 'board_name',
};
const SECURE_BOOT = '/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c';

export async function gpus(host: Host): Promise<FoundGrains> {
  const devices = ((await outputOf(host, ['lspci', '-vmm'])) ?? '').split('\n\n');
  const found = devices.flatMap((device) => {
    const fields = new Map(Array.from(device.matchAll(/^(\w+):\t(.*)$/gm), ([, key, value]) => [key, value]));
    if (!GPU_CLASS.test(fields.get('Class') ?? '')) return [];
    const maker = fields.get('Vendor') ?? '';
    const vendor = GPU_VENDORS.find((name) => new RegExp(`\\b${name}\\b`, 'i').test(maker)) ?? 'unknown';
    return [{ vendor, model: fields.get('Device') ?? '' }];
  });
  return { gpus: found, num_gpus: found.length };
}

export async function disks(host: Host): Promise<FoundGrains> {
  const entries = (await orNothing(host.list('/sys/block'))) ?? [];
  const real = entries.filter(({ linkTarget }) => !linkTarget?.startsWith('../devices/virtual/'));
  const names = real.map(({ name }) => name).sort();
  const spins = await Promise.all(names.map((name) => readFact(host, `/sys/block/${name}/queue/rotational`)));
  return { disks: names.filter((_, at) => spins[at] === '1'), ssds: names.filter((_, at) => spins[at] === '0') };
}

export async function identity(host: Host): Promise<FoundGrains> {
  const [firmware, secureBoot, hypervisor, capabilities] = await Promise.all([
    Promise.all(Object.values(DMI).map((file) => readFact(host, `/sys/class/dmi/id/${file}`, 256))),
    orNothing(host.read(SECURE_BOOT, { offset: 0, length: 16 })),
    readFact(host, '/sys/hypervisor/type'),
    readFact(host, '/proc/xen/capabilities'),
  ]);
  const xenKind = capabilities.includes('control_d') ? 'Xen Dom0' : 'Xen PV DomU';
  return {
    ...Object.fromEntries(Object.keys(DMI).map((grain, at) => [grain, firmware[at]])),
    'efi-secure-boot': secureBoot?.at(-1) === 1,
    virtual_subtype: hypervisor === 'xen' ? xenKind : undefined,
  };
}
