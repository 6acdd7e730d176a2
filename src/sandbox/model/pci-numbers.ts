/** The hexadecimal numbers in a device ID such as `0x8086:0xa36d::p0c0330`. */
export function pciNumbers(id: string): { vendor: string; device: string; deviceClass: string } {
  const [, vendor = '', device = '', deviceClass = ''] = /^0x(\w+):0x(\w+)::p(\w+)$/.exec(id) ?? [];
  return { vendor, device, deviceClass };
}
