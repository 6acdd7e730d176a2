import path from 'node:path';
import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { fnmatch } from '../../../base/python/fnmatch.ts';
import { str } from '../../../base/python/repr.ts';
import { bindArguments } from '../../../engine/context/bind-args.ts';
import type { StateContext } from '../../../engine/context/define-state.ts';
import { isWithin } from '../../../engine/host/path.ts';
import { expandHome } from '../../../system/files/paths.ts';
import { walk } from '../../../system/files/walk.ts';
import { passes } from '../path-filter.ts';
import { pathsOf, readSourceTree, sourceTreeArgs } from './source-tree.ts';

export interface Strays {
  readonly all: readonly string[];
  /** Those that do not lie in another of them. */
  readonly topmost: readonly string[];
}

export const NO_STRAYS: Strays = { all: [], topmost: [] };

function requiredFileStates({ state }: StateContext): PyDict[] {
  const targets = [state.low.get('require') ?? []]
    .flat()
    .map((item) => (item instanceof PyDict ? (item.get('file') ?? item.get('id')) : item));
  const globs = targets.flatMap((target) => (target === undefined ? [] : [str(target)]));
  const isRequired = (name: string): boolean => globs.some((glob) => glob === name || fnmatch(name, glob));
  const others = state.lowstate.filter((low) => low.get('state') === 'file' && low.get('__id__') !== state.id);
  return others.filter((low) => ['__id__', 'name'].some((key) => isRequired(str(low.get(key) ?? ''))));
}

/** What the required file states manage within `folder`. A required folder counts with all that it holds. */
async function requiredPaths(context: StateContext, folder: string, present: readonly string[]): Promise<string[]> {
  const lists = requiredFileStates(context).map(async (low) => {
    const name = path.resolve('/', await expandHome(context.host, str(low.get('name') ?? '')));
    if (!isWithin(name, folder)) return [];
    if (low.get('fun') !== 'recurse') return [name, ...present.filter((file) => file.startsWith(`${name}/`))];
    const saltenv = str(low.get('__env__') ?? context.saltenv);
    return pathsOf(
      await readSourceTree({ ...context, saltenv }, name, bindArguments('file.recurse', sourceTreeArgs, low)),
    );
  });
  return (await Promise.all(lists)).flat();
}

/** What `clean` removes from a folder: all but `managed`, what is excluded or required, and the folders above those. */
export async function findStrays(
  context: StateContext,
  folder: string,
  exclude_pat: string[] | undefined,
  managed: readonly string[] = [],
): Promise<Strays> {
  if ((await context.host.realpath(folder)) === '/') throw new QctlError('Refusing to clean "/"');
  const present = (await walk(context.host, folder)).map((entry) => entry.path);
  const excluded = present.filter((file) => !passes(path.relative(folder, file), { exclude_pat }));
  const kept = new Set<string>();
  for (let file of [...managed, ...excluded, ...(await requiredPaths(context, folder, present))]) {
    for (; !kept.has(file); file = path.dirname(file)) kept.add(file);
  }
  const strays = new Set(present.filter((file) => !kept.has(file)));
  return { all: [...strays], topmost: [...strays].filter((file) => !strays.has(path.dirname(file))) };
}
