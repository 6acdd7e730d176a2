import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import type { Data } from '../../../base/python/data.ts';
import { formatIp } from '../../../base/python/ipaddress.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction, type FunctionDefinition } from '../../../engine/context/define-function.ts';
import { networkInterfaces, type NetworkInterface } from '../../../system/interfaces.ts';

const netmaskOf = (prefix: number): string => formatIp({ bits: 32, value: 2n ** 32n - 2n ** BigInt(32 - prefix) });

const inetOf = ({ inet }: NetworkInterface): Data[] =>
  inet.map(({ address, prefix, broadcast = null, label }) => ({
    address,
    netmask: netmaskOf(prefix),
    broadcast,
    label,
  }));

function described(device: NetworkInterface): Data {
  const { up, hwaddr, inet, inet6 } = device;
  const six = inet6.map(({ address, prefix, scope }) => ({ address, prefixlen: String(prefix), scope }));
  return { up, hwaddr, ...(inet.length > 0 && { inet: inetOf(device) }), ...(six.length > 0 && { inet6: six }) };
}

export const interfaces = defineFunction({
  effect: 'reads',
  summary: 'Each network interface, with its addresses. It needs the program `ip`.',
  args: {},
  run: async (_args, { host }) =>
    Object.fromEntries((await networkInterfaces(host)).map((device) => [device.name, described(device)])),
});

function ofInterface(summary: string, pick: (device: NetworkInterface) => Data): FunctionDefinition {
  return defineFunction({
    effect: 'reads',
    summary,
    args: { iface: arg.string('The name of the interface.').required() },
    async run({ iface }, { host }) {
      const all = await networkInterfaces(host);
      const device = all.find(({ name }) => name === iface);
      if (device) return pick(device);
      const hint = all.length > 0 ? `There are: ${all.map(({ name }) => name).join(', ')}.` : 'Is `ip` installed?';
      throw new QctlError(`there is no interface '${iface}'`, { hint });
    },
  });
}

export const hwAddr = ofInterface("An interface's hardware address.", ({ hwaddr }) => hwaddr);
export const oneInterface = ofInterface("An interface's IPv4 addresses, with their masks.", inetOf);
export const interfaceIp = ofInterface("An interface's first IPv4 address.", ({ inet }) => inet[0]?.address ?? '');
