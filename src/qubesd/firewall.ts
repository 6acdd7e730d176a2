import { isIPv4, isIPv6, SocketAddress } from 'node:net';
import { QctlError } from '../base/diagnostics/diagnostic.ts';
import type { AdminClient } from './client.ts';
import { linesOf } from './qubes.ts';

/** The keys of a rule in the order that qubesd writes them, each with the values that it takes. */
const FORMS: Readonly<Record<string, RegExp>> = {
  action: /^(accept|drop)$/,
  dsthost: /^[a-z\d_.-]{1,255}$/,
  dst4: /^[\d.]+\/(\d|[12]\d|3[0-2])$/,
  dst6: /^[\da-f:.]+\/(\d\d?|1[01]\d|12[0-8])$/,
  proto: /^(tcp|udp|icmp)$/,
  dstports: /^\d{1,5}-\d{1,5}$/,
  icmptype: /^\d{1,3}$/,
  specialtarget: /^dns$/,
  expire: /^\d+$/,
  comment: /^[\w :;,./[\]-]*$/,
};

function normalisePair(key: string, value: string): [string, string] {
  if (key === 'dstports' && /^\d+$/.test(value)) return [key, `${value}-${value}`];
  if (!/^dst(host|4|6)$/.test(key)) return [key, value];
  const [address = '', prefix] = value.split('/');
  if (isIPv4(address)) return ['dst4', `${address}/${prefix ?? 32}`];
  if (isIPv6(address)) return ['dst6', `${new SocketAddress({ address, family: 'ipv6' }).address}/${prefix ?? 128}`];
  return [key, value.toLowerCase()];
}

function faultOf(fields: ReadonlyMap<string, string>): string | undefined {
  for (const [key, value] of fields) {
    if (!Object.hasOwn(FORMS, key)) return `there is no key '${key}'`;
    if (!FORMS[key]?.test(value)) return `${key} cannot be '${value}'`;
  }
  if (!fields.has('action')) return 'it needs action=accept or action=drop';
  if (fields.has('dstports') && !/tcp|udp/.test(fields.get('proto') ?? ''))
    return 'dstports needs proto=tcp or proto=udp';
  const [low = 0, high = 0] = fields.get('dstports')?.split('-').map(Number) ?? [];
  if (low > high || high > 65_536) return 'dstports takes a port up to 65535, or a range from the lower to the higher';
  if (Number(fields.get('icmptype')) > 255) return 'icmptype takes a number up to 255';
  return fields.has('icmptype') && fields.get('proto') !== 'icmp' ? 'icmptype needs proto=icmp' : undefined;
}

/** A rule as qubesd would read it back. qubesd refuses a bad rule without a word, so it is checked here. */
export function normaliseRule(rule: string): string {
  const [, words = '', comment] = /^(.*?)(?:(?:^| )comment=(.*))?$/s.exec(rule.trim()) ?? [];
  const pairs = words
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => /^([^=]*)=?(.*)$/.exec(word) ?? []);
  const fields = new Map(pairs.map(([, key = '', value = '']) => normalisePair(key, value)));
  if (comment !== undefined) fields.set('comment', comment);
  const fault = faultOf(fields);
  if (fault) throw new QctlError(`the firewall rule '${rule}' is not valid: ${fault}`);
  return Object.keys(FORMS)
    .filter((key) => fields.has(key))
    .map((key) => `${key}=${fields.get(key)}`)
    .join(' ');
}

export async function getRules(admin: AdminClient, qube: string): Promise<string[]> {
  return linesOf(await admin.call('admin.vm.firewall.Get', qube));
}

export async function setRules(admin: AdminClient, qube: string, rules: readonly string[]): Promise<void> {
  await admin.call('admin.vm.firewall.Set', qube, '', rules.map((rule) => `${rule}\n`).join(''));
}
