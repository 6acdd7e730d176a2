import { PyDict } from '../../base/python/dict.ts';
import type { Value } from '../../base/python/value.ts';
import type { Host } from '../../engine/host/host.ts';
import { networkInterfaces, type NetworkInterface } from '../../system/interfaces.ts';
import { readFact } from '../../system/probe.ts';
import { outputOf } from '../../system/tool.ts';
import type { FoundGrains } from './late.ts';

export async function interfaces(host: Host): Promise<FoundGrains> {
  const all = await networkInterfaces(host);
  const each = (pick: (device: NetworkInterface) => Value): PyDict =>
    new PyDict(all.map((device) => [device.name, pick(device)]));
  const texts = (addresses: NetworkInterface['inet']): string[] => addresses.map(({ address }) => address);
  return {
    ip_interfaces: each(({ inet, inet6 }) => texts([...inet, ...inet6])),
    ip4_interfaces: each(({ inet }) => texts(inet)),
    ip6_interfaces: each(({ inet6 }) => texts(inet6)),
    hwaddr_interfaces: each(({ hwaddr }) => hwaddr),
  };
}

/** An address, or True for a default route that has none. */
export async function gateways(host: Host): Promise<FoundGrains> {
  const [ip4_gw, ip6_gw] = await Promise.all(
    ['-4', '-6'].map(async (family) => {
      const route = /^default(?: via (\S+))?/m.exec((await outputOf(host, ['ip', family, 'route', 'show'])) ?? '');
      return route ? (route[1] ?? true) : false;
    }),
  );
  return { ip_gw: Boolean(ip4_gw) || Boolean(ip6_gw), ip4_gw, ip6_gw };
}

/** From /etc/hosts alone, since a name server could keep a run waiting. */
export async function ownAddresses(host: Host): Promise<FoundGrains> {
  const lines = (await readFact(host, '/etc/hosts')).split('\n').map((line) => line.split('#')[0]!.trim().split(/\s+/));
  const own = [
    ...new Set(lines.flatMap(([address = '', ...names]) => (names.includes(host.facts.hostname) ? address : []))),
  ];
  return { fqdn_ip4: own.filter((ip) => !ip.includes(':')), fqdn_ip6: own.filter((ip) => ip.includes(':')) };
}

export async function resolver(host: Host): Promise<FoundGrains> {
  const text = await readFact(host, '/etc/resolv.conf');
  const lines = text.split('\n').map((line) => line.split(/[#;]/)[0]!.trim().split(/\s+/));
  const given = (keyword: string): string[][] =>
    lines.filter(([key]) => key === keyword).map((words) => words.slice(1));
  const nameservers = [...new Set(given('nameserver').flatMap(([address]) => address ?? []))];
  return {
    dns: {
      nameservers,
      ip4_nameservers: nameservers.filter((ip) => !ip.includes(':')),
      ip6_nameservers: nameservers.filter((ip) => ip.includes(':')),
      sortlist: given('sortlist').flat(),
      domain: given('domain').at(-1)?.[0] ?? '',
      search: given('search').at(-1) ?? [],
      options: given('options').flat(),
    },
  };
}
