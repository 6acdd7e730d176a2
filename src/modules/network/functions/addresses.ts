import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { formatIp, inNetwork, networkOf, parseIp, type IpAddress } from '../../../base/python/ipaddress.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import type { Host } from '../../../engine/host/host.ts';
import { addressesOf } from '../../../engine/top/match/addresses.ts';
import { networkInterfaces } from '../../../system/interfaces.ts';

const ip_addr = arg.string('An IPv4 or IPv6 address.').required();
const cidr = arg.string('A network, such as `10.137.0.0/16`.');

function ipOf(text: string): IpAddress {
  const address = parseIp(text);
  if (address) return address;
  throw new QctlError(`'${text}' is not an IP address or network`, {
    hint: 'Write it like 10.137.0.5 or 10.137.0.0/16.',
  });
}

async function addressesOn(host: Host, device: string): Promise<IpAddress[]> {
  const found = (await networkInterfaces(host)).filter(({ name }) => name === device);
  return found.flatMap(({ inet, inet6 }) => [...inet, ...inet6]).map(({ address }) => ipOf(address));
}

export const calcNet = defineFunction({
  effect: 'reads',
  summary: 'The network that an address lies in, such as `10.137.0.0/16`.',
  args: { ip_addr, netmask: arg.string('A mask or a prefix length, unless the address ends in one.') },
  run({ ip_addr, netmask }) {
    const network = networkOf(ipOf(netmask === undefined ? ip_addr : `${ip_addr}/${netmask}`));
    return formatIp({ ...network, prefix: network.prefix ?? network.bits });
  },
});

export const ipInSubnet = defineFunction({
  effect: 'reads',
  summary: 'Whether an address lies in a network.',
  args: { ip_addr, cidr: cidr.required() },
  run: ({ ip_addr, cidr }) => inNetwork(ipOf(ip_addr), ipOf(cidr)),
});

export const inSubnet = defineFunction({
  effect: 'reads',
  summary: "Whether one of the target's addresses lies in a network.",
  args: { cidr: cidr.required() },
  run: ({ cidr }, { grains }) => addressesOf(grains).some((address) => inNetwork(address, ipOf(cidr))),
});

export const ipAddrs = defineFunction({
  effect: 'reads',
  summary: "The target's IPv4 addresses.",
  args: {
    interface: arg.string('Only those of this interface. It needs the program `ip`.'),
    include_loopback: arg.flag('Include 127.0.0.1 and the like.'),
    cidr,
    type: arg.unsupported('Pick the addresses with `cidr`.'),
  },
  run: async ({ interface: device, include_loopback, cidr = '0.0.0.0/0' }, { grains, host }) =>
    (device ? await addressesOn(host, device) : addressesOf(grains))
      .filter((address) => inNetwork(address, ipOf(cidr)))
      .map(formatIp)
      .filter((address) => include_loopback || !address.startsWith('127.')),
});

export const ipAddrs6 = defineFunction({
  effect: 'reads',
  summary: "The target's IPv6 addresses.",
  args: { interface: ipAddrs.args.interface, include_loopback: arg.flag('Include ::1.'), cidr },
  run: async ({ interface: device, include_loopback, cidr = '::/0' }, { grains, host }) =>
    (device ? await addressesOn(host, device) : addressesOf(grains))
      .filter((address) => inNetwork(address, ipOf(cidr)))
      .map(formatIp)
      .filter((address) => include_loopback || address !== '::1'),
});

export const getHostname = defineFunction({
  effect: 'reads',
  summary: "The target's host name.",
  args: {},
  run: (_args, { host }) => host.facts.hostname,
});
