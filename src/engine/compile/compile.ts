import { PyDict } from '../../base/python/dict.ts';
import type { Value } from '../../base/python/value.ts';
import type { Context } from '../context/context.ts';
import { chunksOf, type Chunk } from './chunks.ts';
import { readDeclarations, type Declaration } from './declaration.ts';
import { Exclusions } from './exclude.ts';
import { applyExtensions } from './extend.ts';
import { includeGraphs } from './include-graph.ts';
import { inOrder } from './order.ts';
import { Problems } from './problems.ts';
import { resolveRequisitesIn } from './requisites-in.ts';
import { verifyDeclarations } from './verify.ts';

export type { Chunk } from './chunks.ts';
export { renderHigh } from './high.ts';

function section(high: PyDict, name: string): Value[] {
  const entries = high.get(name);
  return Array.isArray(entries) ? entries : [];
}

function orderedChunks(context: Context, declarations: readonly Declaration[], problems: Problems): Chunk[] {
  const chunks = chunksOf(declarations, context.saltenv, problems);
  problems.throwIfAny();
  return inOrder(chunks);
}

/** Checks high data, resolves `extend`, `exclude`, `names`, `use` and the `_in` forms, and orders the chunks. */
export function compileHigh(context: Context, high: PyDict, problems = new Problems(context)): Chunk[] {
  const declarations = readDeclarations(high, problems);
  const exclusions = new Exclusions(section(high, '__exclude__'), problems);
  const extensions = section(high, '__extend__')
    .flatMap((entry) => (entry instanceof PyDict ? readDeclarations(entry, problems) : []))
    .filter((extension) => !exclusions.names(extension));
  applyExtensions(declarations, extensions, problems);
  verifyDeclarations(declarations, problems);
  resolveRequisitesIn(declarations, exclusions, context.settings.strings('disabled_requisites'), problems);
  const kept = declarations.filter((declaration) => !exclusions.covers(declaration));
  const includes = includeGraphs.get(high);
  return orderedChunks(context, kept, problems).map((chunk) => ({ ...chunk, includes }));
}

/** Checks high data and resolves only `names` and `order`, as `state.show_low_sls` does. */
export function compileAsWritten(context: Context, high: PyDict): Chunk[] {
  const problems = new Problems(context);
  const declarations = readDeclarations(high, problems);
  verifyDeclarations(declarations, problems);
  return orderedChunks(context, declarations, problems);
}
