import type { Chunk } from '../compile/compile.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { PyDict } from '../render/python/dict.ts';
import { itemOrigins } from '../render/python/origin.ts';
import { str } from '../render/python/repr.ts';
import type { Value } from '../render/python/value.ts';
import { ChunkIndex, tagOf, type Reference } from './chunk-index.ts';

/** The requisites that order states, in the order in which Salt follows them. */
export const ORDERING = [
  'require',
  'require_any',
  'watch',
  'watch_any',
  'prereq',
  'onfail',
  'onfail_any',
  'onfail_all',
  'onchanges',
  'onchanges_any',
] as const;

const LISTENING = ['listen', 'listen_in'] as const;

/** `prerequired` is the other side of a `prereq`. */
export type Requisite = (typeof ORDERING)[number] | (typeof LISTENING)[number] | 'prerequired';

/** A state, with the states that its requisites name. */
export interface StateNode {
  readonly chunk: Chunk;
  readonly targets: Partial<Record<Requisite, StateNode[]>>;
  readonly missing: (Diagnostic & { readonly requisite: Requisite; readonly reference: Reference })[];
}

export const isListening = (requisite: Requisite): boolean => requisite.startsWith('listen');

function referenceOf(item: Value): Reference | undefined {
  const [module, name] = item instanceof PyDict ? ([...item][0] ?? ['id', null]) : ['id', item];
  return name === null ? undefined : { module: str(module).split('.')[0]!, name: str(name) };
}

/** Resolves every requisite. As in Salt, chunks with the same key are one state. */
export function resolveRequisites(chunks: readonly Chunk[], disabled: readonly string[] = []): StateNode[] {
  const byTag = new Map<string, Chunk>();
  for (const chunk of chunks) if (!byTag.has(tagOf(chunk))) byTag.set(tagOf(chunk), chunk);
  const nodes = new Map<Chunk, StateNode>();
  for (const chunk of byTag.values()) nodes.set(chunk, { chunk, targets: {}, missing: [] });
  const index = new ChunkIndex([...nodes.keys()]);
  const requisites = [...ORDERING, ...LISTENING].filter((requisite) => !disabled.includes(requisite));

  for (const [{ low, location }, node] of nodes) {
    for (const requisite of requisites) {
      const written = low.get(requisite);
      if (written === undefined) continue;
      const items = Array.isArray(written) ? written : [written];
      for (const [position, item] of items.entries()) {
        const reference = referenceOf(item);
        if (!reference) continue;
        const found = index.find(reference);
        for (const target of found) (node.targets[requisite] ??= []).push(nodes.get(target)!);
        if (found.length > 0) continue;
        node.missing.push({
          requisite,
          reference,
          message: `${requisite}: no state matches '${reference.module}: ${reference.name}'`,
          location: itemOrigins.get(items)?.[position] ?? low.originOf(requisite) ?? location,
          hint: index.suggest(reference),
        });
      }
    }
    for (const target of node.targets.prereq ?? []) (target.targets.prerequired ??= []).push(node);
  }
  return [...nodes.values()];
}
