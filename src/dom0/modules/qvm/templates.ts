import { PyDict } from '../../../base/python/dict.ts';
import { loadJson } from '../../../base/python/json.ts';
import { sourceOf } from '../../../base/source.ts';
import type { Context } from '../../../engine/context/context.ts';
import { traverse } from '../../../language/traverse.ts';
import { runQubesTool, runQubesToolOrFail } from './tools.ts';

/** What qvm-template knows of an installed template; empty for one that it did not install. */
export async function templateInfo(context: Context, name: string): Promise<PyDict> {
  const { status, stdout } = await runQubesTool(context, [
    'qvm-template',
    'info',
    '--installed',
    '--machine-readable-json',
    name,
  ]);
  const info = status === 0 ? traverse(loadJson(sourceOf(stdout, "qvm-template's output")), 'installed:0') : undefined;
  return info instanceof PyDict ? info : new PyDict();
}

/** Resolves to what qvm-template said. */
export async function installTemplate(
  context: Context,
  name: string,
  { fromrepo, pool }: { readonly fromrepo?: string; readonly pool?: string },
): Promise<string> {
  const options = [...(fromrepo ? [`--repoid=${fromrepo}`] : []), ...(pool ? [`--pool=${pool}`] : [])];
  const onOutput = (line: string): void => context.emit({ type: 'output', line });
  return (await runQubesToolOrFail(context, ['qvm-template', 'install', '--quiet', ...options, name], { onOutput }))
    .stderr;
}
