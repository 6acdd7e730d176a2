import { arg } from '../../context/arg.ts';
import type { Context } from '../../context/context.ts';
import { defineFunction } from '../../context/define-function.ts';
import { QctlError } from '../../diagnostics/diagnostic.ts';
import { str } from '../../render/python/repr.ts';
import { formatNetwork, holdsAddress, parseNetwork, type Network } from '../../top/match/ip.ts';

const ip_addr = arg.string('An IPv4 or IPv6 address.').required();
const cidr = arg.string('A network, such as `10.137.0.0/16`.');

function networkOf(text: string): Network {
  const network = parseNetwork(text);
  if (network) return network;
  throw new QctlError(`'${text}' is not an IP address or network`, {
    hint: 'Write it like 10.137.0.5 or 10.137.0.0/16.',
  });
}

const addressesIn = ({ grains }: Context, grain: string): string[] => [grains.get(grain) ?? []].flat().map(str);

export const calcNet = defineFunction({
  summary: 'The network that an address lies in, such as `10.137.0.0/16`.',
  args: { ip_addr, netmask: arg.string('A mask or a prefix length, unless the address ends in one.') },
  run: ({ ip_addr, netmask }) => formatNetwork(networkOf(netmask === undefined ? ip_addr : `${ip_addr}/${netmask}`)),
});

export const ipInSubnet = defineFunction({
  summary: 'Whether an address lies in a network.',
  args: { ip_addr, cidr: cidr.required() },
  run: ({ ip_addr, cidr }) => holdsAddress(networkOf(cidr), ip_addr),
});

export const inSubnet = defineFunction({
  summary: "Whether one of the target's addresses lies in a network.",
  args: { cidr: cidr.required() },
  run: ({ cidr }, context) =>
    ['ipv4', 'ipv6'].some((grain) =>
      addressesIn(context, grain).some((address) => holdsAddress(networkOf(cidr), address)),
    ),
});

export const ipAddrs = defineFunction({
  summary: "The target's IPv4 addresses.",
  args: {
    interface: arg.unsupported('Pick the addresses with `cidr`.'),
    include_loopback: arg.flag('Include 127.0.0.1 and the like.'),
    cidr,
    type: arg.unsupported('Pick the addresses with `cidr`.'),
  },
  run: ({ include_loopback, cidr = '0.0.0.0/0' }, context) =>
    addressesIn(context, 'ipv4').filter(
      (address) => (include_loopback || !address.startsWith('127.')) && holdsAddress(networkOf(cidr), address),
    ),
});

export const getHostname = defineFunction({
  summary: "The target's host name.",
  args: {},
  run: (_args, { host }) => host.facts.hostname,
});
