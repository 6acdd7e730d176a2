import path from 'node:path';
import type { Template } from '../../language/jinja/render.ts';
import type { Context } from '../context/context.ts';
import type { ServedFile } from '../fileserver/file-server.ts';
import { readSource } from './source.ts';
import { folderOf, templateVariables } from './variables.ts';

async function findBelowRoots({ files }: Context, saltenv: string, wanted: string): Promise<ServedFile | undefined> {
  return wanted.startsWith('../') ? undefined : files.find(saltenv, wanted);
}

/** Salt reads a name such as `/srv/salt/map.jinja` from the disk. Here it has to lie in one of the roots. */
async function findOnDisk(context: Context, saltenv: string, absolute: string): Promise<ServedFile | undefined> {
  for (const root of (await context.files.describe(saltenv)).sources) {
    const file = await findBelowRoots(context, saltenv, path.posix.relative(root, absolute));
    if (file?.source === absolute) return file;
  }
  return undefined;
}

/**
 * Finds the imports of one render. Salt reads a name such as `./map.jinja` from the folder of the last file that was
 * loaded by its full name, which starts as `tpldir`. Where that finds nothing, the importing file's own folder serves.
 */
export function importLoader(
  context: Context,
  saltenv: string,
  tpldir: string,
): (name: string, from: Template) => Promise<Template | undefined> {
  let current = tpldir === '.' ? '' : tpldir;
  return async (name, from) => {
    const relative = /^\.\.?\//.test(name);
    for (const base of relative ? new Set([current, folderOf(from.name)]) : ['']) {
      const wanted = path.posix.join(base, name);
      let file = await findBelowRoots(context, saltenv, wanted.replace(/^\//, ''));
      if (wanted.startsWith('/')) file ??= await findOnDisk(context, saltenv, wanted);
      if (!file) continue;
      current = relative ? base : folderOf(file.path);
      const variables = new Map(Object.entries(templateVariables(name, current)));
      return { name: file.path, source: await readSource(context, file), variables };
    }
    return undefined;
  };
}
