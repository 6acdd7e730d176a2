import { putFile, putFolders } from '../files.ts';
import type { Layout } from '../layout.ts';
import { pciNumbers } from '../model/pci-numbers.ts';
import { loadState } from '../model/state.ts';

/**
 * Writes what dom0 has as /sys/bus, and gives its folder. Qubes' formulas assign the devices that the
 * `pci_*` grains find there, so these must be the ones that qubesd knows, and not this machine's.
 */
export function writePciBus(layout: Layout): string {
  const bus = layout.own('bus');
  putFolders(bus, ['pci/devices']);
  for (const { port, id } of loadState(layout).devices) {
    const { vendor, device, deviceClass } = pciNumbers(id);
    for (const [name, number] of Object.entries({ vendor, device, class: deviceClass })) {
      putFile(`${bus}/pci/devices/0000:${port.replace('_', ':')}/${name}`, `0x${number}\n`);
    }
  }
  return bus;
}
