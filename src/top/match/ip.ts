import { isIP, SocketAddress } from 'node:net';

export interface Network {
  readonly bits: 32 | 128;
  /** As written: its host bits may be set. */
  readonly address: bigint;
  readonly prefix: number;
}

const hex = (parts: readonly string[], radix: number, width: number): string =>
  parts.map((part) => parseInt(part, radix).toString(16).padStart(width, '0')).join('');

function parseAddress(text: string): Omit<Network, 'prefix'> | undefined {
  if (isIP(text) === 4) return { bits: 32, address: BigInt(`0x${hex(text.split('.'), 10, 2)}`) };
  if (isIP(text) !== 6) return undefined;
  const digits = (half: string): string =>
    half
      .split(':')
      .filter(Boolean)
      .map((group) => (group.includes('.') ? hex(group.split('.'), 10, 2) : hex([group], 16, 4)))
      .join('');
  const [head = '', tail = ''] = text.replace(/%.*/, '').split('::').map(digits);
  return { bits: 128, address: BigInt(`0x${head.padEnd(32 - tail.length, '0')}${tail}`) };
}

function parsePrefix(text: string): number {
  if (/^\d{1,3}$/.test(text)) return Number(text);
  const mask = parseAddress(text);
  return /^(1*)0*$/.exec(mask?.address.toString(2).padStart(mask.bits, '0') ?? 'no mask')?.[1]?.length ?? Infinity;
}

/** Reads `10.137.0.0/16`, `10.137.0.0/255.255.0.0`, or one address as a network of one. */
export function parseNetwork(text: string): Network | undefined {
  const [written = '', mask, extra] = text.split('/');
  const parsed = parseAddress(written);
  if (!parsed || extra !== undefined) return undefined;
  const prefix = mask === undefined ? parsed.bits : parsePrefix(mask);
  return prefix <= parsed.bits ? { ...parsed, prefix } : undefined;
}

function firstAddress({ bits, address, prefix }: Network): bigint {
  return (address >> BigInt(bits - prefix)) << BigInt(bits - prefix);
}

export function holdsAddress(network: Network, text: string): boolean {
  const other = parseAddress(text);
  return other?.bits === network.bits && firstAddress({ ...network, ...other }) === firstAddress(network);
}

/** An IPv6 address in its short form, from its 32 hexadecimal digits. */
export function shortIpv6(digits: string): string {
  return new SocketAddress({ address: digits.replace(/(.{4})(?=.)/g, '$1:'), family: 'ipv6' }).address;
}

export function formatNetwork(network: Network): string {
  const digits = firstAddress(network)
    .toString(16)
    .padStart(network.bits / 4, '0');
  return `${network.bits === 32 ? Buffer.from(digits, 'hex').join('.') : shortIpv6(digits)}/${network.prefix}`;
}
