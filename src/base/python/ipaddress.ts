import { isIPv4, isIPv6 } from 'node:net';

/** An IPv4 or IPv6 address, with the length of its network's prefix where one was written. */
export interface IpAddress {
  readonly bits: 32 | 128;
  readonly value: bigint;
  readonly prefix?: number;
}

/** An IPv6 address in its shortest form, all in hexadecimal. */
const shortened = (address: string): string => new URL(`http://[${address}]`).hostname.slice(1, -1);

function parseV4(text: string): bigint | undefined {
  return isIPv4(text) ? text.split('.').reduce((value, octet) => (value << 8n) | BigInt(octet), 0n) : undefined;
}

function parseV6(text: string): bigint | undefined {
  if (!isIPv6(text) || text.includes('%')) return undefined;
  const [before = [], after = []] = shortened(text)
    .split('::')
    .map((half) => half.split(':'));
  const groups = [...before, ...Array<string>(8 - before.length - after.length).fill(''), ...after];
  return BigInt(`0x${groups.map((group) => group.padStart(4, '0')).join('')}`);
}

/** A number of bits, or for IPv4 a netmask or a hostmask. */
function parsePrefix(text: string, bits: number): number | undefined {
  if (/^\d+$/.test(text)) return Number(text) <= bits ? Number(text) : undefined;
  const mask = (bits === 32 ? parseV4(text)?.toString(2).padStart(32, '0') : undefined) ?? 'none';
  return (/^(1*)0*$/.exec(mask) ?? /^(0*)1*$/.exec(mask))?.[1]?.length;
}

/** Python's `ipaddress.ip_interface`; nothing where that would raise. */
export function parseIp(text: string): IpAddress | undefined {
  const [address = '', mask, ...more] = text.split('/');
  const bits = address.includes(':') ? 128 : 32;
  const value = bits === 32 ? parseV4(address) : parseV6(address);
  const prefix = mask === undefined ? undefined : parsePrefix(mask, bits);
  return value === undefined || more.length > 0 || (mask !== undefined && prefix === undefined)
    ? undefined
    : { bits, value, prefix };
}

export function formatIp({ bits, value, prefix }: IpAddress): string {
  const suffix = prefix === undefined ? '' : `/${prefix}`;
  if (bits === 32) return [24n, 16n, 8n, 0n].map((shift) => (value >> shift) & 255n).join('.') + suffix;
  return shortened(value.toString(16).padStart(32, '0').match(/.{4}/g)!.join(':')) + suffix;
}

export function networkSize({ bits, prefix = bits }: IpAddress): bigint {
  return 1n << BigInt(bits - prefix);
}

/** The network that an address is in. */
export function networkOf(address: IpAddress): IpAddress {
  return { ...address, value: address.value - (address.value % networkSize(address)) };
}

export function inNetwork(address: IpAddress, network: IpAddress): boolean {
  return (
    address.bits === network.bits && networkOf({ ...network, value: address.value }).value === networkOf(network).value
  );
}
