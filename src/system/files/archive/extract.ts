import path from 'node:path';
import type { Attributes, Host } from '../../../host/host.ts';
import { overlap } from '../../overlap.ts';
import { makeLink, move } from '../copy.ts';
import type { Layout, Placed } from './layout.ts';
import { readArchive, type Archive, type Member } from './members.ts';
import type { ExtractOptions } from './options.ts';

const STAGING = '.qctl-staging-';

export interface Extraction {
  readonly archive: Archive;
  readonly layout: Layout;
  readonly options: ExtractOptions;
  readonly folder: string;
  readonly keepModes: boolean;
  /** Paths to remove first, which happens only once the whole archive has been read. */
  readonly clear: readonly string[];
}

/** As tar does for root: the owner's name if the host knows it, or else its number. */
async function attributeReader(
  host: Host,
  { layout, options, keepModes }: Extraction,
): Promise<(member?: Member) => Attributes> {
  const sameOwner = options.sameOwner && host.facts.uid === 0;
  const named = (key: 'user' | 'group'): string[] =>
    sameOwner ? [...new Set(layout.members.map((member) => member[key]))].filter(Boolean) : [];
  const uids = new Map(await overlap(named('user'), async (name) => [name, (await host.user(name))?.uid] as const));
  const gids = new Map(await overlap(named('group'), async (name) => [name, (await host.group(name))?.gid] as const));
  const mask = options.samePermissions ? 0o7777 : 0o777 & ~host.facts.umask;
  return (member) => ({
    uid: sameOwner && member ? (uids.get(member.user) ?? member.uid) : undefined,
    gid: sameOwner && member ? (gids.get(member.group) ?? member.gid) : undefined,
    mode: keepModes && member?.mode !== undefined ? member.mode & mask : undefined,
  });
}

/**
 * Files are unpacked under numbers into a private folder, and renamed from there. Whatever is in the place of one of the
 * archive's folders must be in `clear`, so nothing is ever written through a link.
 */
export async function extract(host: Host, extraction: Extraction): Promise<void> {
  const { archive, layout, folder } = extraction;
  const attributesFor = await attributeReader(host, extraction);
  const ofKind = (wanted: Placed['kind']): [string, Member | undefined][] =>
    [...layout.places]
      .filter(([, { kind }]) => kind === wanted)
      .map(([place, { member }]) => [path.join(folder, place), member]);
  const stamp = (file: string, member?: Member): Promise<void> =>
    host.setAttributes(file, { ...attributesFor(member), mtime: member?.mtime });

  for (const { name } of await host.list(folder).catch(() => [])) {
    // A run that was cut off has left it.
    if (name.startsWith(STAGING)) await host.remove(path.join(folder, name));
  }
  const staging = path.join(folder, `${STAGING}${Math.random().toString(36).slice(2)}`);
  await host.mkdir(staging, { mode: 0o700 });
  try {
    await readArchive(host, archive, staging);
    for (const file of extraction.clear) await host.remove(file);
    for (const [name] of ofKind('directory')) if ((await host.stat(name))?.kind !== 'directory') await host.mkdir(name);

    const firstNames = new Map(
      ofKind('file')
        .reverse()
        .map(([name, member]) => [member, name]),
    );
    await overlap([...firstNames], async ([member, name]) => {
      const staged = path.join(staging, String(member?.index));
      await stamp(staged, member);
      await move(host, staged, name);
    });
    const hardLinks = ofKind('file').filter(([name, member]) => firstNames.get(member) !== name);
    await overlap(hardLinks, ([name, member]) => host.hardlink(firstNames.get(member) ?? name, name));
    await overlap(ofKind('link'), ([name, member]) =>
      makeLink(host, member?.target ?? '', name, attributesFor(member)),
    );
    await overlap(ofKind('directory').reverse(), ([name, member]) => stamp(name, member));
  } finally {
    await host.remove(staging);
  }
}
