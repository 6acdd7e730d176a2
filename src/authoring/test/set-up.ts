import fs from 'node:fs';
import path from 'node:path';
import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import { Settings } from '../../base/settings/settings.ts';
import { Roots } from '../../dom0/fileserver/roots.ts';
import { expandGlob, follow, ifPresent, MAX_LINK_HOPS } from '../../dom0/settings/dom0-files.ts';
import { type Site } from '../../engine/context/site.ts';
import { linkFolderName } from '../../engine/top/dot-tops.ts';
import type { TrialSandbox } from './run-trial.ts';

const ROOTS = ['file_roots', 'pillar_roots'] as const;
/** These may come from a flag or a default, where no file sets them. */
const ALWAYS_CARRIED = new Set([...ROOTS, 'saltenv', 'qctl_isolation', 'qctl_max_concurrency', 'qctl_timeout']);
/** These describe the machine, or would make the run a dry one. */
const NEVER_CARRIED = new Set(['id', 'root_dir', 'cachedir', 'log_file', 'conf_file', 'config_dir', 'test']);

/** Where the machine has no Salt set-up, the current folder is the root of both of Qubes' environments. */
export function withRootHere(site: Site, settings: Settings): Settings {
  const written = settings.values.originOf('file_roots') ?? settings.values.originOf('gitfs_remotes');
  const exists = new Roots(site, settings, 'file_roots').allFolders().some((root) => follow(site, root));
  return written || exists ? settings : settings.with({ file_roots: { base: [process.cwd()], user: [process.cwd()] } });
}

function absoluteRoots(roots: PyDict): PyDict {
  const absolute = (root: Value): Value => (typeof root === 'string' ? path.resolve(root) : root);
  return new PyDict([...roots].map(([saltenv, folders]) => [saltenv, [folders ?? []].flat().map(absolute)]));
}

/** The user's settings that a sandbox lays over Qubes' stock ones. */
export function carriedSettings(settings: Settings): PyDict {
  const isCarried = (key: string): boolean =>
    ALWAYS_CARRIED.has(key) || (settings.values.originOf(key) !== undefined && !NEVER_CARRIED.has(key));
  const carried = new PyDict([...settings.values].filter(([key]) => isCarried(str(key))));
  for (const key of ROOTS) carried.set(key, absoluteRoots(settings.dict(key)));
  return carried;
}

const isInLinkFolder = (settings: Settings, file: string): boolean =>
  file.split('/').includes(linkFolderName(settings));

/** `top.enable` is the one thing that writes to a root from plain folders, so there it is given a copy of the links. */
export function siteInSandbox(site: Site, settings: Settings): Site {
  const root = path.dirname(site.path('/srv'));
  return { ...site, path: (file) => (isInLinkFolder(settings, file) ? path.join(root, file) : site.path(file)) };
}

function gitFolders(site: Site, settings: Settings): string[] {
  return [settings.get('gitfs_remotes') ?? []]
    .flat()
    .map((remote) => str(remote instanceof PyDict ? (remote.keys()[0] ?? '') : remote))
    .map((url) => url.replace(/^file:\/\/(localhost)?/, ''))
    .flatMap((folder) =>
      path.isAbsolute(folder) ? [folder, `${folder}.git`].flatMap((one) => expandGlob(site, one)) : [],
    );
}

/**
 * Makes the user's trees appear in a sandbox at their own paths, so that messages name the real files. What lies in a
 * folder that the sandbox has of its own, such as /srv, is copied there. The rest is seen where it is.
 */
export function copyTrees(site: Site, settings: Settings, sandbox: TrialSandbox): void {
  const seen = new Set<string>();

  function copy(file: string, make: (real: string, target: string) => void): void {
    if (!sandbox.hasOwn(file) && !isInLinkFolder(settings, file)) return;
    const target = path.join(sandbox.folder, file);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    if (!fs.lstatSync(target, { throwIfNoEntry: false })) ifPresent(file, () => make(site.path(file), target));
  }

  /** Follows the path step by step, and takes along each link on the way. */
  function reach(start: string): void {
    const ahead = start.split('/');
    let reached = '/';
    for (let hops = 0, name = ahead.shift(); name !== undefined && hops <= MAX_LINK_HOPS; name = ahead.shift()) {
      const next = path.join(reached, name);
      if (!ifPresent(next, () => fs.lstatSync(site.path(next)))?.isSymbolicLink()) {
        reached = next;
        continue;
      }
      const target = fs.readlinkSync(site.path(next));
      copy(next, (_, link) => fs.symlinkSync(target, link));
      ahead.unshift(...target.split('/'));
      if (path.isAbsolute(target)) reached = '/';
      hops++;
    }
    take(reached);
  }

  function take(file: string): void {
    if (seen.has(file)) return;
    seen.add(file);
    const stats = ifPresent(file, () => fs.lstatSync(site.path(file)));
    if (stats?.isFile()) copy(file, (real, target) => fs.copyFileSync(real, target, fs.constants.COPYFILE_FICLONE));
    if (!stats?.isDirectory()) return;
    copy(file, (_, target) => fs.mkdirSync(target));
    for (const entry of ifPresent(file, () => fs.readdirSync(site.path(file), { withFileTypes: true })) ?? []) {
      (entry.isSymbolicLink() ? reach : take)(path.join(file, entry.name));
    }
  }

  const stock = path.join(sandbox.folder, 'srv');
  for (const name of fs.readdirSync(stock)) fs.rmSync(path.join(stock, name), { recursive: true });
  const roots = ROOTS.flatMap((key) => new Roots(site, settings, key).allFolders());
  [...roots, ...gitFolders(site, settings)].forEach(reach);
}
