import { functionOf } from '../../apply/chunk-index.ts';
import type { Chunk } from '../../compile/compile.ts';
import type { ServedFile } from '../../fileserver/file-server.ts';
import { formulaContext } from '../../inputs/formula-context.ts';
import { toDict } from '../../render/python/data.ts';
import { PyDict } from '../../render/python/dict.ts';
import { str } from '../../render/python/repr.ts';
import { applyTemplate } from '../../system/files/template.ts';
import type { Target } from '../desk/desk.ts';
import { guardedHost } from '../desk/guards.ts';
import { watchRender, type Rendering } from '../desk/rendering.ts';

/** Renders the source of a `file.managed`. It would be rendered after earlier states ran, so it may read no machine. */
export async function renderFileTemplate(
  target: Target,
  chunk: Chunk,
  file: ServedFile,
): Promise<Rendering | undefined> {
  const { low, saltenv, sls } = chunk;
  if (functionOf(chunk) !== 'file.managed' || low.get('template') !== 'jinja') return undefined;
  const [defaults, context] = [low.get('defaults'), low.get('context')].map((given) =>
    given instanceof PyDict ? given : undefined,
  );
  const variables = new Map(
    [...toDict({ user: null, group: null, mode: null }), ...low].map(([key, value]) => [str(key), value]),
  );
  const outer = { ...target.context, saltenv, host: guardedHost(target.context.host, () => false) };
  return watchRender(target, await formulaContext(outer, saltenv, sls), async (watched) => {
    const text = await watched.files.read(file);
    if (text.includes('accumulator')) target.doubts.note('what file.accumulated gathers', 'accumulator');
    return applyTemplate(watched, file, { template: 'jinja', defaults, context }, variables);
  });
}
