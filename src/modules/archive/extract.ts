import path from 'node:path';
import type { Attributes, Host } from '../../engine/host/host.ts';
import { isWithin } from '../../engine/host/path.ts';
import { move } from '../../system/files/copy.ts';
import { makeFolders } from '../../system/files/paths.ts';
import { overlap } from '../../system/overlap.ts';
import type { ArchiveLayout, Placed } from './layout.ts';
import { readArchive, type Archive, type Member } from './members.ts';
import type { ExtractOptions } from './options.ts';

export interface Extraction {
  readonly archive: Archive;
  readonly layout: ArchiveLayout;
  readonly options: ExtractOptions;
  readonly folder: string;
  readonly keepModes: boolean;
  /** Paths that give way, which happens only once the whole archive has been unpacked. */
  readonly clear: readonly string[];
  /** For the folder and its parents, where they are missing. */
  readonly folderOwner: Attributes;
  /** A path by which the job counts as done, so that it must come last. */
  readonly last?: string;
  /** Sees the whole tree before any of it lands. It gets the path that each of the destination's has meanwhile. */
  readonly finish: (staged: (file: string) => string) => Promise<void>;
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

type Stamp = (file: string, member?: Member, moreMode?: number) => Promise<void>;

/** Unpacks the files under numbers into `numbered`, and renames them into a new tree, in which no link is followed. */
async function build(
  host: Host,
  { archive, layout }: Extraction,
  numbered: string,
  tree: string,
  stamp: Stamp,
): Promise<void> {
  const ofKind = (wanted: Placed['kind']): [string, Member | undefined][] =>
    [...layout.places]
      .filter(([, { kind }]) => kind === wanted)
      .map(([place, { member }]) => [path.join(tree, place), member]);
  await readArchive(host, archive, numbered);
  for (const [name] of ofKind('directory')) await host.mkdir(name);
  const firstNames = new Map(
    ofKind('file')
      .reverse()
      .map(([name, member]) => [member, name]),
  );
  await overlap([...firstNames], async ([member, name]) => {
    await host.rename(path.join(numbered, String(member?.index)), name);
    await stamp(name, member);
  });
  const hardLinks = ofKind('file').filter(([name, member]) => firstNames.get(member) !== name);
  await overlap(hardLinks, ([name, member]) => host.hardlink(firstNames.get(member) ?? name, name));
  await overlap(ofKind('link'), async ([name, member]) => {
    await host.symlink(member?.target ?? '', name);
    await stamp(name, member);
  });
  // A folder that its owner may not write in cannot be moved.
  await overlap(ofKind('directory'), ([name, member]) => stamp(name, member, 0o700));
}

/** The archive's folders that are there already and stay, by their paths in the archive. */
async function keptFolders(host: Host, { layout, folder, clear }: Extraction): Promise<Set<string>> {
  const [kept, cleared] = [new Set(['.']), new Set(clear)];
  for (const [place, { kind }] of layout.places) {
    const name = path.join(folder, place);
    if (kind !== 'directory' || !kept.has(path.dirname(place)) || cleared.has(name)) continue;
    if ((await host.stat(name))?.kind === 'directory') kept.add(place);
  }
  return kept;
}

/** Builds the whole tree beside its destination, and then moves in what is not there as a folder already. */
export async function extract(host: Host, extraction: Extraction): Promise<void> {
  const { layout, folder, last } = extraction;
  const attributesFor = await attributeReader(host, extraction);
  const stamp: Stamp = (file, member, moreMode = 0) => {
    const { mode, ...owner } = attributesFor(member);
    return host.setAttributes(file, {
      ...owner,
      mode: mode === undefined ? mode : mode | moreMode,
      mtime: member?.mtime,
    });
  };
  let [base, missing] = [folder, ''];
  while (!(await host.stat(base))) [base, missing] = [path.dirname(base), base];
  const kept = missing ? new Set<string>() : await keptFolders(host, extraction);
  const arriving = [...layout.places.keys()].filter((place) => kept.has(path.dirname(place)) && !kept.has(place));
  const names = missing ? [missing] : arriving.map((place) => path.join(folder, place));
  const isLast = (name: string): boolean => last !== undefined && isWithin(last, name);

  const staging = await host.temporaryFolder({ parent: base });
  const staged = (file: string): string => path.join(staging, 'tree', path.relative(base, file));
  try {
    await makeFolders(host, staged(folder), extraction.folderOwner);
    await build(host, extraction, staging, staged(folder), stamp);
    await extraction.finish(staged);
    await overlap(
      names.filter((name) => !isLast(name)),
      (name) => move(host, staged(name), name),
    );
    for (const file of extraction.clear) if (!layout.places.has(path.relative(folder, file))) await host.remove(file);
    for (const name of names.filter(isLast)) await move(host, staged(name), name);
  } finally {
    await host.remove(staging);
  }
  const unfinished = [...layout.places].filter(
    ([place, { kind, member }]) =>
      kind === 'directory' && (kept.has(place) || ((member?.mode ?? 0o700) & 0o700) !== 0o700),
  );
  await overlap(unfinished.reverse(), ([place, { member }]) => stamp(path.join(folder, place), member));
}
