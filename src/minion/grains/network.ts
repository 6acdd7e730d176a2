import { toDict } from '../../base/python/data.ts';
import type { PyDict } from '../../base/python/dict.ts';
import { formatIp } from '../../base/python/ipaddress.ts';
import type { Host } from '../../engine/host/host.ts';
import { readFact } from '../../system/probe.ts';

const distinct = (addresses: string[]): string[] => [...new Set(addresses)].sort();

/** Names and addresses, as the kernel has them. No name is looked up, since that could wait on a network. */
export async function networkGrains(host: Host): Promise<PyDict> {
  const [routes, interfaces] = await Promise.all([
    readFact(host, '/proc/net/fib_trie'),
    readFact(host, '/proc/net/if_inet6'),
  ]);
  const { hostname } = host.facts;
  const [short = '', ...domain] = hostname.split('.');
  return toDict({
    nodename: hostname,
    localhost: hostname,
    host: short,
    domain: domain.join('.'),
    fqdn: hostname,
    ipv4: distinct(Array.from(routes.matchAll(/-- ([\d.]{7,15})\n +\/32 host LOCAL/g), ([, address = '']) => address)),
    ipv6: distinct(
      Array.from(interfaces.matchAll(/^[0-9a-f]{32}/gm), ([hex]) => formatIp({ bits: 128, value: BigInt(`0x${hex}`) })),
    ),
  });
}
