import type { PyDict } from '../../render/python/dict.ts';
import { parseIp, type IpAddress } from '../../render/python/ipaddress.ts';
import { str } from '../../render/python/repr.ts';

/** A target's own IP addresses, of both kinds. */
export function addressesOf(grains: PyDict): IpAddress[] {
  const written = ['ipv4', 'ipv6'].flatMap((grain) => grains.get(grain) ?? []);
  return written.flatMap((address) => parseIp(str(address)) ?? []);
}
