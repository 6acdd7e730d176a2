import fs from 'node:fs';
import path from 'node:path';
import { toPlain, type Json } from '../../base/python/data.ts';
import type { RunOptions } from '../run/events.ts';

// dom0 seldom has git, even where a tree was copied there with its `.git`, so git's files are read directly.

function lineIn(file: string): string | undefined {
  try {
    return fs.readFileSync(file, 'utf8').trim();
  } catch {
    return undefined;
  }
}

function resolve(gitDir: string, ref: string): string | undefined {
  const common = path.resolve(gitDir, lineIn(`${gitDir}/commondir`) ?? '.');
  const name = /^ref: (.*)/.exec(lineIn(`${gitDir}/${ref}`) ?? '')?.[1] ?? ref;
  const packed = (): string | undefined =>
    lineIn(`${common}/packed-refs`)
      ?.split('\n')
      .find((line) => line.endsWith(` ${name}`));
  return /^[\da-f]{40,64}/.exec(lineIn(`${gitDir}/${name}`) ?? lineIn(`${common}/${name}`) ?? packed() ?? '')?.[0];
}

/** The work tree that holds a folder, and its commit. */
function checkoutOf(folder: string): [string, string | undefined] {
  const dotGit = path.join(folder, '.git');
  if (!fs.existsSync(dotGit)) return folder === '/' ? [folder, undefined] : checkoutOf(path.dirname(folder));
  const linked = /^gitdir: (.*)/.exec(lineIn(dotGit) ?? '')?.[1];
  return [folder, resolve(path.resolve(folder, linked ?? '.git'), 'HEAD')];
}

const namesIn = (data: Json | undefined): string[] =>
  [data ?? []].flat().flatMap((item) => (item && typeof item === 'object' ? Object.keys(item) : String(item)));

/** The commit of each work tree that holds a file root, and of `gitfs_base` in each git remote. */
export function treeCommits({ site, settings }: RunOptions): Record<string, string> {
  const roots = Object.values(toPlain(settings.get('file_roots')) ?? {}).flatMap(namesIn);
  const folders = roots.map((root) => site.path(path.resolve(root))).filter((root) => fs.existsSync(root));
  const remotes = namesIn(toPlain(settings.get('gitfs_remotes'))).flatMap(
    (url) => /^(?:file:\/\/)?(\/.*)/.exec(url)?.[1] ?? [],
  );
  const base = `refs/heads/${settings.string('gitfs_base')}`;
  const found = [
    ...folders.map((root) => checkoutOf(fs.realpathSync(root))),
    ...remotes.map((at) => [at, resolve(site.path(`${at}/.git`), base) ?? resolve(site.path(at), base)] as const),
  ];
  return Object.fromEntries(found.flatMap(([folder, commit]) => (commit ? [[folder, commit]] : [])));
}
