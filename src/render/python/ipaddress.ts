/** An IPv4 or IPv6 address, with the length of its network's prefix where one was written. */
export interface IpAddress {
  readonly bits: 32 | 128;
  readonly value: bigint;
  readonly prefix?: number;
}

function parseV4(text: string): bigint | undefined {
  const octets = text.split('.');
  if (octets.length !== 4 || !octets.every((octet) => /^(0|[1-9]\d{0,2})$/.test(octet) && Number(octet) < 256))
    return undefined;
  return octets.reduce((value, octet) => (value << 8n) | BigInt(octet), 0n);
}

function parseV6(text: string): bigint | undefined {
  const hex = text.replace(
    /(?<=:)[\d.]*\.\d+$/,
    (tail) => parseV4(tail)?.toString(16).padStart(8, '0').replace(/.{4}/, '$&:') ?? tail,
  );
  const [before = [], after, ...more] = hex.split('::').map((half) => (half === '' ? [] : half.split(':')));
  const missing = 8 - before.length - (after?.length ?? 0);
  if (more.length > 0 || (after ? missing < 1 : missing !== 0)) return undefined;
  const groups = [...before, ...Array<string>(missing).fill('0'), ...(after ?? [])];
  if (!groups.every((group) => /^[\da-f]{1,4}$/i.test(group))) return undefined;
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
  const full = Array.from({ length: 8 }, (_, i) => ((value >> BigInt(112 - 16 * i)) & 0xffffn).toString(16)).join(':');
  const [zeros] = [...full.matchAll(/\b0(?::0)+\b/g)].sort((a, b) => b[0].length - a[0].length);
  if (!zeros) return full + suffix;
  return `${full.slice(0, Math.max(0, zeros.index - 1))}::${full.slice(zeros.index + zeros[0].length + 1)}${suffix}`;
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
