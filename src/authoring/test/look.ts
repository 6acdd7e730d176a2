import { didYouMean } from '../../base/diagnostics/near-name.ts';
import type { FileInfo, Host } from '../../engine/host/host.ts';
import type { AdminClient } from '../../qubesd/client.ts';
import { getFeatures, getTags } from '../../qubesd/features.ts';
import { getProperties } from '../../qubesd/properties.ts';
import { formatMode } from '../../system/files/permissions.ts';
import type { CommandWish, FileWish, SettingWish, TextWishes } from './expectation.ts';

export const COMMAND_SECONDS = 300;

/** One way in which a qube is not as expected. */
export interface Mismatch {
  readonly wanted: string;
  readonly found: string;
  readonly hint?: string;
}

/** Writes a text into a message. */
export type Quote = (text: string) => string;

const trimmed = (text: string): string => text.slice(0, text.search(/(?<![\r\n])[\r\n]*$/));
const KIND_WORDS: Readonly<Record<FileInfo['kind'], string>> = {
  file: 'a file',
  directory: 'a folder',
  link: 'a link',
  other: 'a special file',
};

function textMisses(text: string, { is, contains, lacks }: TextWishes, quote: Quote): Mismatch[] {
  const lineWith = (part: string): string => text.split('\n').find((line) => line.includes(part)) ?? part;
  return [
    ...(is === undefined || trimmed(is) === trimmed(text) ? [] : [{ wanted: quote(is), found: quote(text) }]),
    ...contains
      .filter((part) => !text.includes(part))
      .map((part) => ({ wanted: `text that contains ${quote(part)}`, found: quote(text) })),
    ...lacks
      .filter((part) => text.includes(part))
      .map((part) => ({ wanted: `text without ${quote(part)}`, found: quote(lineWith(part)) })),
  ];
}

export async function lookAtFile(host: Host, path: string, wish: FileWish, quote: Quote): Promise<Mismatch[]> {
  const info = await host.stat(path, { follow: !wish.absent });
  if (wish.absent) return info ? [{ wanted: 'nothing there', found: KIND_WORDS[info.kind] }] : [];
  if (!info) return [{ wanted: 'that it exists', found: 'nothing there' }];
  const misses: Mismatch[] = [];
  if (wish.mode !== undefined && wish.mode !== info.mode) {
    misses.push({ wanted: `mode ${formatMode(wish.mode)}`, found: `mode ${formatMode(info.mode)}` });
  }
  if (wish.owner !== undefined) {
    const owner = (await host.user(info.uid))?.name ?? String(info.uid);
    if (owner !== wish.owner) misses.push({ wanted: `owner ${wish.owner}`, found: `owner ${owner}` });
  }
  if (wish.is === undefined && wish.contains.length + wish.lacks.length === 0) return misses;
  if (info.kind !== 'file') return [...misses, { wanted: 'a file with text', found: KIND_WORDS[info.kind] }];
  return [...misses, ...textMisses((await host.read(path)).toString(), wish, quote)];
}

export async function lookAtCommand(host: Host, command: string, wish: CommandWish, quote: Quote): Promise<Mismatch[]> {
  const options = { user: wish.user, timeoutSeconds: COMMAND_SECONDS };
  const { status, stdout, stderr, timedOut } = await host.run(['/bin/sh', '-c', command], options);
  const wanted = `exit status ${wish.status}`;
  if (timedOut) return [{ wanted, found: `it was still running after ${COMMAND_SECONDS} s` }];
  if (status === wish.status) return textMisses(stdout.toString(), wish, quote);
  const said = (stderr.length > 0 ? stderr : stdout).toString().trim();
  return [{ wanted, found: `exit status ${status}${said && `, after ${quote(said)}`}` }];
}

async function settingsOf(admin: AdminClient, qube: string, kind: SettingWish['kind']): Promise<Map<string, string>> {
  if (kind === 'feature') return getFeatures(admin, qube);
  if (kind === 'tag') return new Map((await getTags(admin, qube)).map((tag) => [tag, '']));
  return new Map([...(await getProperties(admin, qube))].map(([name, { value }]) => [name, value]));
}

export async function lookAtSetting(
  admin: AdminClient,
  { qube, subject, kind, absent, is }: SettingWish & { readonly qube: string; readonly subject: string },
  quote: Quote,
): Promise<Mismatch[]> {
  const all = await settingsOf(admin, qube, kind);
  const value = all.get(subject);
  if (absent)
    return value === undefined ? [] : [{ wanted: `no such ${kind}`, found: value ? quote(value) : 'it is set' }];
  const wanted = is === undefined ? 'that it is set' : quote(is);
  if (value === undefined) return [{ wanted, found: `no such ${kind}`, hint: didYouMean(subject, all.keys()) }];
  const meansNone = kind === 'property' && value === '' && is?.toLowerCase() === 'none';
  return is === undefined || is === value || meansNone ? [] : [{ wanted, found: quote(value) }];
}
