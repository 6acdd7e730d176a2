import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { PyDict } from '../../../base/python/dict.ts';
import {
  formatIp,
  inNetwork,
  networkOf,
  networkSize,
  parseIp,
  type IpAddress,
} from '../../../base/python/ipaddress.ts';
import { PyIterator, sequenceItems, toList } from '../../../base/python/iterate.ts';
import { checkItemCount } from '../../../base/python/limits.ts';
import { repr } from '../../../base/python/repr.ts';
import {
  anything,
  ArgumentError,
  entryOf,
  integer,
  optional,
  plain,
  takes,
  text,
  type Table,
} from '../../../base/python/signature.ts';
import { requireDefined, toInt, type Value } from '../../../base/python/value.ts';
import type { Filter } from './index.ts';

const PRIVATE =
  '0.0.0.0/8 10.0.0.0/8 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/29 192.0.0.170/31 192.0.2.0/24 192.168.0.0/16 ' +
  '198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 ::/127 100::/64 2001::/23 2001:db8::/32 fc00::/7 fe80::/10';
const NETWORKS: Table<string> = {
  link_local: '169.254.0.0/16 fe80::/10',
  loopback: '127.0.0.0/8 ::1/128',
  multicast: '224.0.0.0/4 ff00::/8',
  private: PRIVATE,
  reserved: '240.0.0.0/4 ::/3 4000::/2 8000::/2 c000::/3 e000::/4 f000::/5 f800::/6 fe00::/9',
  site_local: 'fec0::/10',
  unspecified: '0.0.0.0/32 ::/128',
};
const ALIASES: Table<string> = {
  linklocal: 'link_local',
  ll: 'link_local',
  lo: 'loopback',
  sl: 'site_local',
  global: 'public',
};

function hasProperty(address: IpAddress, option: string): boolean {
  const name = entryOf(ALIASES, option) ?? option.replace('-', '_');
  if (name === 'public') return !hasProperty(address, 'private');
  const mapsV4 = address.value >> 32n === 0xffffn;
  if (name === 'private' && mapsV4) return hasProperty({ bits: 32, value: address.value & 0xffffffffn }, name);
  const networks = entryOf(NETWORKS, name);
  if (!networks)
    throw new ArgumentError(`has no option '${option}'`, {
      hint: `The options are public, ${Object.keys(NETWORKS).join(', ')}.`,
    });
  return networks.split(' ').some((network) => inNetwork(address, parseIp(network)!));
}

function addressOf(value: Value, options?: string, version?: number): IpAddress | undefined {
  requireDefined(value);
  const written =
    typeof value === 'number' && value >>> 0 === value ? formatIp({ bits: 32, value: BigInt(value) }) : value;
  const address = typeof written === 'string' ? parseIp(written) : undefined;
  if (!address || (version && address.bits !== (version === 4 ? 32 : 128))) return undefined;
  return !options || options.split(',').every((option) => hasProperty(address, option.trim())) ? address : undefined;
}

/** Describes one address, or each address in a list, the IPv4 ones first. None where the value is neither. */
function describe(value: Value, show: (address: IpAddress) => Value, options?: string, version?: number): Value {
  const items = value instanceof PyIterator ? toList(value) : sequenceItems(value);
  const addresses = (items ?? (typeof value === 'number' ? [] : [value])).flatMap(
    (item) => addressOf(item, options, version) ?? [],
  );
  const shown = addresses.sort((a, b) => a.bits - b.bits).map(show);
  return items ? shown : (shown[0] ?? null);
}

function picking(version?: number): Filter {
  return takes({ options: optional(text) }, (value, { options }) => describe(value, formatIp, options, version));
}

function testing(version?: number): Filter {
  return takes({ options: optional(text) }, (value, { options }) => addressOf(value, options, version) !== undefined);
}

function describing(show: (address: IpAddress) => Value): Filter {
  return takes({ options: optional(text), version: optional(integer) }, (value, { options, version }) => {
    const shown = describe(value, show, options, version);
    return Array.isArray(shown) && shown.length === 0 ? null : shown;
  });
}

function hostsOf(address: IpAddress): string[] {
  const [{ bits, value }, size] = [networkOf(address), Number(networkSize(address))];
  checkItemCount(size);
  const all = Array.from({ length: size }, (_, i) => formatIp({ bits, value: value + BigInt(i) }));
  return size <= 2 ? all : all.slice(1, bits === 32 ? -1 : undefined);
}

function requireIp(value: Value): IpAddress {
  const address = parseIp(text(value));
  if (!address) throw new QctlError(`${repr(value)} is not an IPv4 or IPv6 address or network`);
  return address;
}

const filterByNetworks: Filter = takes({ networks: anything }, (value, args) => {
  if (args.networks === null) return value;
  const networks = toList(args.networks).map(requireIp);
  const within = (addresses: Value): Value[] =>
    toList(addresses).flatMap((item) =>
      networks.filter((network) => inNetwork(requireIp(item), network)).map(() => item),
    );
  return value instanceof PyDict
    ? new PyDict(Array.from(value, ([name, addresses]) => [name, within(addresses)]))
    : within(value);
});

const bracketed = (value: Value): Value => (addressOf(value, undefined, 6) ? `[${formatIp(requireIp(value))}]` : value);

export const NETWORK_FILTERS: Table<Filter> = {
  filter_by_networks: filterByNetworks,
  ip_host: describing((address) => formatIp({ ...address, prefix: address.prefix ?? address.bits })),
  ipaddr: picking(),
  ipv4: picking(4),
  ipv6: picking(6),
  ipwrap: plain((value) => sequenceItems(value)?.map(bracketed) ?? bracketed(value)),
  is_ip: testing(),
  is_ipv4: testing(4),
  is_ipv6: testing(6),
  mac_str_to_bytes: plain((value) => {
    const digits = text(value).replace(/(?<=^(?:...)*..)[^\da-f]/gi, '');
    if (!/^[\da-f]{12}$/i.test(digits)) throw new QctlError(`${repr(value)} is not a MAC address`);
    return Buffer.from(digits, 'hex');
  }),
  network_hosts: describing(hostsOf),
  network_size: describing((address) => toInt(networkSize(address))),
};
