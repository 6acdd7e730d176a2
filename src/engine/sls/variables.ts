import { PyDict } from '../../base/python/dict.ts';
import type { Value } from '../../base/python/value.ts';
import type { Variable } from '../../language/jinja/scope.ts';
import type { Context } from '../context/context.ts';
import type { ServedFile } from '../fileserver/file-server.ts';
import { SaltObject } from './salt-object.ts';

export type Variables = Readonly<Record<string, Value>>;

/** Empty for a file at the top of the roots. */
export const folderOf = (path: string): string => path.slice(0, Math.max(path.lastIndexOf('/'), 0));

export function templateVariables(tplfile: string, folder = folderOf(tplfile)): Variables {
  return { tplfile, tpldir: folder || '.', tpldot: folder.replaceAll('/', '.') };
}

/** Salt's `opts`: a copy of the settings, which a template may change, with what is known of the target. */
export function optsOf({ settings, id, grains, pillar }: Context): PyDict {
  return settings.values.copy().set('id', id).set('grains', grains).set('pillar', pillar);
}

/** What every template sees. */
export function targetVariables(context: Context, saltenv: string): Map<string, Variable> {
  let opts: PyDict | undefined;
  return new Map<string, Variable>()
    .set('salt', new SaltObject(context))
    .set('opts', () => (opts ??= optsOf(context)))
    .set('grains', context.grains)
    .set('pillar', context.pillar)
    .set('saltenv', saltenv)
    .set('proxy', new PyDict());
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
