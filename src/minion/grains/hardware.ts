import { toDict } from '../../base/python/data.ts';
import type { PyDict } from '../../base/python/dict.ts';
import type { Host } from '../../engine/host/host.ts';
import { exists, orNothing, readFact } from '../../system/probe.ts';

export const MAX_PCI_DEVICES = 1024;
const PCI = '/sys/bus/pci/devices';
const PCI_CLASSES = { pci_net_devs: '0x02', pci_usb_devs: '0x0c03', pci_audio_devs: '0x0403' };
const DMI = {
  manufacturer: 'sys_vendor',
  productname: 'product_name',
  biosversion: 'bios_version',
  biosreleasedate: 'bios_date',
};
/** Enough for the first processor; the kernel is slow to describe them all. */
const CPUINFO_BYTES = 4096;

/** Qubes' own grains come from lspci and are empty without it, so these are too. sysfs spares the process. */
async function pciDevices(host: Host): Promise<Record<string, string[]>> {
  const entries = (await host.which('lspci')) ? ((await orNothing(host.list(PCI))) ?? []) : [];
  const names = entries.map(({ name }) => name).filter((name) => /^0000:\w\w:\w\w\.\w$/.test(name));
  const devices = names.sort().slice(0, MAX_PCI_DEVICES);
  const classes = await Promise.all(devices.map((name) => readFact(host, `${PCI}/${name}/class`, 16)));
  const ofClass = (prefix: string): string[] =>
    devices.filter((_, index) => classes[index]?.startsWith(prefix)).map((name) => name.slice('0000:'.length));
  return Object.fromEntries(Object.entries(PCI_CLASSES).map(([grain, prefix]) => [grain, ofClass(prefix)]));
}

async function firmware(host: Host): Promise<Record<string, string>> {
  const read = async ([grain, file]: [string, string]): Promise<[string, string]> => [
    grain,
    await readFact(host, `/sys/class/dmi/id/${file}`, 256),
  ];
  return Object.fromEntries(await Promise.all(Object.entries(DMI).map(read)));
}

function fieldOf(text: string, name: string): string | undefined {
  const line = text.split('\n').find((each) => each.split(':')[0]?.trim() === name);
  return line?.slice(line.indexOf(':') + 1).trim();
}

export async function hardwareGrains(host: Host): Promise<PyDict> {
  const [memory, cpu, hypervisor, hasEfi, pci, dmi] = await Promise.all([
    readFact(host, '/proc/meminfo'),
    readFact(host, '/proc/cpuinfo', CPUINFO_BYTES),
    readFact(host, '/sys/hypervisor/type'),
    exists(host, '/sys/firmware/efi'),
    pciDevices(host),
    firmware(host),
  ]);
  const mebibytes = (name: string): number => Math.floor((parseInt(fieldOf(memory, name) ?? '') || 0) / 1024);
  const flags = fieldOf(cpu, 'flags')?.split(' ') ?? [];
  return toDict({
    cpuarch: host.facts.machine,
    num_cpus: host.facts.cpus,
    cpu_model: fieldOf(cpu, 'model name') ?? 'Unknown',
    cpu_flags: flags,
    mem_total: mebibytes('MemTotal'),
    swap_total: mebibytes('SwapTotal'),
    virtual: hypervisor === 'xen' ? 'xen' : flags.includes('hypervisor') ? 'kvm' : 'physical',
    efi: hasEfi,
    boot_mode: hasEfi ? 'efi' : 'legacy',
    ...pci,
    ...dmi,
  });
}
