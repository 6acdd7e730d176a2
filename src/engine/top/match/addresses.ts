import type { PyDict } from '../../../base/python/dict.ts';
import { parseIp, type IpAddress } from '../../../base/python/ipaddress.ts';
import { str } from '../../../base/python/repr.ts';

/** A target's own IP addresses, of both kinds. */
export function addressesOf(grains: PyDict): IpAddress[] {
  const written = ['ipv4', 'ipv6'].flatMap((grain) => grains.get(grain) ?? []);
  return written.flatMap((address) => parseIp(str(address)) ?? []);
}
