import path from 'node:path';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { fnmatch } from '../../base/python/fnmatch.ts';
import { repr } from '../../base/python/repr.ts';
import type { Member } from './members.ts';
import type { ExtractOptions } from './options.ts';

/** The longest name of a member, which is also Linux's limit for a path. */
export const MAX_MEMBER_NAME = 4096;

/** One path that extracting makes. */
export interface Placed {
  readonly kind: 'file' | 'directory' | 'link';
  /** Missing for a folder that the archive only implies. For a hard link, the file that it links to. */
  readonly member?: Member;
}

export interface ArchiveLayout {
  /** By path from the destination, each folder before what it holds. Only folders hold anything. */
  readonly places: ReadonlyMap<string, Placed>;
  readonly members: readonly Member[];
}

function refuse({ name }: Member, why: string): never {
  throw new QctlError(`Refusing to extract the archive: its member ${repr(name.slice(0, 200))} ${why}`);
}

const partsOf = (name: string): string[] => name.split('/').filter(Boolean);
const tidy = (parts: readonly string[]): string => parts.filter((part) => part !== '.').join('/');

function isChosen(member: Member, { only, exclude }: ExtractOptions): boolean {
  const parts = partsOf(member.name);
  const matchesFrom = (start: number, glob: string): boolean =>
    parts.some((_, end) => end >= start && fnmatch(tidy(parts.slice(start, end + 1)), tidy(partsOf(glob))));
  if (only.length > 0 && !only.some((glob) => matchesFrom(0, glob))) return false;
  return !exclude.some((glob) => parts.some((_, start) => matchesFrom(start, glob)));
}

function addFolders(places: Map<string, Placed>, member: Member, folder: string): void {
  if (folder === '.' || places.get(folder)?.kind === 'directory') return;
  if (places.has(folder)) refuse(member, `lies below ${repr(folder)}, which is not a folder`);
  addFolders(places, member, path.dirname(folder));
  places.set(folder, { kind: 'directory' });
}

/** Decides where each member goes, and refuses an archive in which any member could reach outside its folder. */
export function layOut(all: readonly Member[], options: ExtractOptions): ArchiveLayout {
  const places = new Map<string, Placed>();
  const files = new Map<string, Member>();
  const members: Member[] = [];
  for (const member of all) {
    const { name, kind, target } = member;
    if (name.length > MAX_MEMBER_NAME || `${name}${target}`.includes('\0')) refuse(member, 'has an invalid name');
    if (name.startsWith('/') || partsOf(name).includes('..')) refuse(member, 'leads outside the folder');
    const original = kind === 'hardlink' ? files.get(tidy(partsOf(target))) : member;
    if (!original) refuse(member, 'is a hard link to something that is not a file of the archive');
    if (original.kind === 'file') files.set(tidy(partsOf(name)), original);
    if (!isChosen(member, options)) continue;
    if (kind === 'other') refuse(member, 'is a device or a pipe');

    const parts = partsOf(name).slice(options.strip);
    if (parts.length > 0) members.push(member);
    const place = tidy(parts);
    if (place === '') continue;
    addFolders(places, member, path.dirname(place));
    if (places.has(place) && (places.get(place)?.kind === 'directory') !== (kind === 'directory'))
      refuse(member, 'is both a folder and not one');
    places.set(place, { kind: kind === 'hardlink' ? 'file' : kind, member: original });
  }
  return { places, members };
}

export const topLevel = ({ places }: ArchiveLayout): [string, Placed][] =>
  [...places].filter(([place]) => !place.includes('/'));
