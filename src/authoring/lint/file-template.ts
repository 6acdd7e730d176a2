import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { truthy } from '../../base/python/compare.ts';
import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import { functionOf } from '../../engine/apply/chunk-index.ts';
import { hasSlot } from '../../engine/apply/slots.ts';
import type { Chunk } from '../../engine/compile/compile.ts';
import { unknownArguments } from '../../engine/context/bind-args.ts';
import type { Context } from '../../engine/context/context.ts';
import { formulaContext } from '../../engine/inputs/formula-context.ts';
import { applyTemplate, type StateVariables } from '../../system/files/template.ts';
import { guardedHost } from '../preview/guards.ts';
import type { PreviewTarget } from '../preview/preview.ts';
import { watchRender, type Rendering } from '../preview/rendering.ts';
import type { ChosenSource } from './sources.ts';

/** What a run would show to the template, as far as the state's arguments tell. */
function variablesOf({ states }: Context, chunk: Chunk, address: string): StateVariables {
  const { low } = chunk;
  const declared = states.get(functionOf(chunk))?.args ?? {};
  const keys = [...unknownArguments(declared, low), 'name', 'user', 'group'];
  const mode = low.get('mode') ?? null;
  return new Map<string, Value>(keys.map((key) => [key, low.get(key) ?? null]))
    .set('mode', mode === null || mode === 'keep' ? null : str(mode).padStart(4, '0'))
    .set('source', address);
}

/** Renders the source of a `file.managed`. It would be rendered after earlier states ran, so it may read no machine. */
export async function renderFileTemplate(
  target: PreviewTarget,
  chunk: Chunk,
  { file, address }: ChosenSource,
): Promise<Rendering | undefined> {
  const { low, saltenv, sls } = chunk;
  const template = low.get('template') ?? null;
  if (functionOf(chunk) !== 'file.managed' || !truthy(template) || hasSlot(template)) return undefined;
  const [defaults, context] = [low.get('defaults'), low.get('context')].map((given) =>
    given instanceof PyDict ? given : undefined,
  );
  const outer = { ...target.context, saltenv, host: guardedHost(target.context.host, () => false) };
  return watchRender(target, await formulaContext(outer, saltenv, sls), async (watched) => {
    const text = await watched.files.read(file);
    if (text.includes('accumulator')) target.assumptions.note('what file.accumulated gathers', 'accumulator');
    try {
      const request = { template: str(template), defaults, context };
      return await applyTemplate(watched, file, request, variablesOf(watched, chunk, address));
    } catch (error) {
      if (error instanceof QctlError) error.location ??= low.originOf('template');
      throw error;
    }
  });
}
