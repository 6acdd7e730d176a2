import type { Context } from '../context/context.ts';
import type { ServedFile } from '../fileserver/file-server.ts';
import { PyDict } from '../render/python/dict.ts';
import type { Value } from '../render/python/value.ts';
import { SaltObject } from './salt-object.ts';

export type Variables = Readonly<Record<string, Value>>;

/** Empty for a file at the top of the roots. */
export const folderOf = (path: string): string => path.slice(0, Math.max(path.lastIndexOf('/'), 0));

export function templateVariables(tplfile: string, folder = folderOf(tplfile)): Variables {
  return { tplfile, tpldir: folder || '.', tpldot: folder.replaceAll('/', '.') };
}

/** What every template sees. */
export function targetVariables(context: Context, saltenv: string): Variables {
  const { grains, pillar } = context;
  const opts = context.settings.values.copy().set('id', context.id).set('grains', grains).set('pillar', pillar);
  return { salt: new SaltObject(context), opts, grains, pillar, saltenv, proxy: new PyDict() };
}

/** Where an SLS lies. A file with no SLS name, such as a top file, counts as lying at the top of the roots. */
export function slsVariables(sls: string, file: ServedFile | undefined): Variables {
  const path = sls ? file?.path : file?.path.split('/').at(-1);
  const slspath = path === undefined ? sls.replaceAll('.', '/') : folderOf(path);
  return {
    sls,
    slspath,
    slsdotpath: slspath.replaceAll('/', '.'),
    slscolonpath: slspath.replaceAll('/', ':'),
    sls_path: slspath.replaceAll('/', '_'),
    ...(file && { tplpath: file.source, ...templateVariables(path ?? '') }),
  };
}
