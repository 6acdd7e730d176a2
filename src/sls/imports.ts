import path from 'node:path';
import type { Context } from '../context/context.ts';
import type { Template } from '../render/jinja/render.ts';
import { readSource } from './source.ts';
import { folderOf, templateVariables } from './variables.ts';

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
      const wanted = path.posix.join(base, name).replace(/^\//, '');
      const file = wanted.startsWith('../') ? undefined : await context.files.find(saltenv, wanted);
      if (!file) continue;
      current = relative ? base : folderOf(wanted);
      const variables = new Map(Object.entries(templateVariables(name, current)));
      return { name: wanted, source: await readSource(context, file), variables };
    }
    return undefined;
  };
}
