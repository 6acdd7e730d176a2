import { fnmatch, isGlob } from '../../base/python/fnmatch.ts';
import { compareText } from '../../base/python/text.ts';
import type { Context } from '../context/context.ts';
import type { ServedFile } from '../fileserver/file-server.ts';

/** What follows an SLS's path to make its file's, in the order in which they are tried. */
const ENDINGS = ['.sls', '/init.sls', '.sls.ts', '/init.sls.ts'];

type WithFiles = Pick<Context, 'files'>;

/** `a.b` for the path of its SLS or its top file, such as `a/b/init.sls`. */
export const dottedName = (path: string): string =>
  path.replace(/(\/init)?\.(top|sls(\.ts)?)$/, '').replaceAll('/', '.');

/** The files that may hold an SLS. */
export function pathsOf(sls: string): string[] {
  return ENDINGS.map((ending) => `${sls.replaceAll('.', '/')}${ending}`.replace(/\/+/g, '/'));
}

/** Finds `a.b` as `a/b.sls` or `a/b/init.sls` in `context.files`. */
export async function findSls({ files }: WithFiles, saltenv: string, sls: string): Promise<ServedFile | undefined> {
  for (const path of pathsOf(sls)) {
    const file = await files.find(saltenv, path);
    if (file) return file;
  }
  return undefined;
}

/** The dotted name of every SLS of an environment, or below one of its folders, sorted. */
export async function listSls({ files }: WithFiles, saltenv: string, folder = ''): Promise<string[]> {
  const names = new Set<string>();
  for (const path of (await files.list(saltenv, folder)).files) {
    const ending = ENDINGS.findLast((candidate) => path.endsWith(candidate));
    if (ending) names.add(path.slice(0, -ending.length).replaceAll('/', '.'));
  }
  return [...names].sort(compareText);
}

/** The folder that holds all that a glob can match. A run depends on what it lists, so it lists no more. */
const folderOfGlob = (glob: string): string => /^([\w-]+\.)*/.exec(glob)![0].slice(0, -1).replaceAll('.', '/');

/** The names that a glob matches. Any other name, and a glob that matches none, stands for itself. */
export async function matchSls(context: WithFiles, saltenv: string, sls: string): Promise<string[]> {
  const listed = isGlob(sls) ? await listSls(context, saltenv, folderOfGlob(sls)) : [];
  const names = listed.filter((name) => fnmatch(name, sls));
  return names.length > 0 ? names : [sls];
}

/** Resolves a name such as `.part` or `..sibling` in the SLS `from`. Nothing where it climbs above the roots. */
export function absoluteSls(name: string, from: string, file: ServedFile): string | undefined {
  const rest = name.replace(/^\.+/, '');
  const levels = name.length - rest.length;
  if (levels === 0) return name;
  const parts = from.split(/[./]/);
  if (parts.length < file.path.split('/').length) parts.push('init');
  return levels > parts.length ? undefined : [...parts.slice(0, -levels), rest].join('.');
}
