import path from 'node:path';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { toPlain } from '../../base/python/data.ts';
import { PyDict } from '../../base/python/dict.ts';
import type { Value } from '../../base/python/value.ts';
import type { Context } from '../context/context.ts';
import type { ServedFile } from '../fileserver/file-server.ts';
import type { Mapping, Sls } from './definitions.ts';
import { Exchange } from './exchange.ts';
import { fetchCode } from './files.ts';
import { dictFromPlain } from './from-plain.ts';
import { exportsOf } from './load.ts';
import { markOrigins } from './origins.ts';
import { targetOf } from './target.ts';

/** Calls the default export of a `.sls.ts` file, and gives the same data as a YAML file would. */
export async function renderSlsModule(
  context: Context,
  served: ServedFile,
  sls: string,
  variables: ReadonlyMap<string, Value> = new Map(),
): Promise<PyDict> {
  const file = await fetchCode(context.files, served);
  if (file.source instanceof QctlError) throw file.source;
  const slspath = path.posix.dirname(served.path).replace(/^\.$/, '');
  const defaults = toPlain(new PyDict(variables)) as Mapping;
  const exchange = new Exchange({ ...context, saltenv: served.saltenv }, served.source, [file.source.text, variables]);
  const given = targetOf(exchange, { sls, slspath, defaults });
  // Loaded by itself first, so that the grains that it and its imports name are there when it is called.
  const render = await exchange.run(() => Promise.resolve(exportsOf(file).default));
  const data = await exchange.run(async () => {
    if (typeof render === 'function') return dictFromPlain(await (render as Sls)(given), 'what the SLS returns');
    throw new QctlError('the default export of a .sls.ts file must be a function', {
      hint: 'Write export default defineSls(({ grains, pillar }) => ({ ... })).',
    });
  });
  markOrigins(data, file.source);
  return exchange.made(data);
}
