import path from 'node:path';
import { decodeSource } from '../../base/source.ts';
import type { Template } from '../../language/jinja/render.ts';
import type { Context } from '../context/context.ts';
import { loadGrainsOfCode } from '../context/late-grains.ts';
import { settleTests } from '../extend/python/slot.ts';
import type { ServedFile } from '../fileserver/file-server.ts';
import { checkSize, readSource } from './source.ts';
import { folderOf, templateVariables } from './variables.ts';

type Imported = Pick<Template, 'name' | 'source'>;

async function findBelowRoots({ files }: Context, saltenv: string, wanted: string): Promise<ServedFile | undefined> {
  return wanted.startsWith('../') ? undefined : files.find(saltenv, wanted);
}

async function readServed(context: Context, file: ServedFile | undefined): Promise<Imported | undefined> {
  return file && { name: file.path, source: await readSource(context, file) };
}

async function findServedAt(context: Context, saltenv: string, absolute: string): Promise<ServedFile | undefined> {
  for (const root of (await context.files.describe(saltenv)).sources) {
    const file = await findBelowRoots(context, saltenv, path.posix.relative(root, absolute));
    if (file?.source === absolute) return file;
  }
  return undefined;
}

/**
 * Salt reads a name such as `/srv/salt/map.jinja` from the disk of the machine that renders. A worker has no disk of
 * dom0's, and gets only what the file server would give it in some environment.
 */
async function readAbsolute(context: Context, saltenv: string, absolute: string): Promise<Imported | undefined> {
  const own = await readServed(context, await findServedAt(context, saltenv, absolute));
  if (own) return own;
  if (context.dom0) {
    const found = await context.host.stat(absolute, { follow: true });
    if (found?.kind !== 'file') return undefined;
    checkSize(found.size, absolute);
    return { name: absolute, source: decodeSource(await context.host.read(absolute), absolute) };
  }
  for (const other of await context.files.environments()) {
    const file = other === saltenv ? undefined : await findServedAt(context, other, absolute);
    if (file) return { name: absolute, source: await readSource(context, file) };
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
      const imported =
        (wanted.startsWith('/') && (await readAbsolute(context, saltenv, wanted))) ||
        (await readServed(context, await findBelowRoots(context, saltenv, wanted.replace(/^\//, ''))));
      if (!imported) continue;
      current = relative ? base : folderOf(imported.name);
      await loadGrainsOfCode(context, imported.source);
      await settleTests(context, imported.source.text);
      return { ...imported, variables: new Map(Object.entries(templateVariables(name, current))) };
    }
    return undefined;
  };
}
