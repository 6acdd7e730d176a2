import type { Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { PyDict } from '../../base/python/dict.ts';
import { itemOrigins } from '../../base/python/origin.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import type { Chunk } from '../compile/compile.ts';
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
  const module = item instanceof PyDict ? (item.firstKey() ?? null) : 'id';
  const name = item instanceof PyDict ? (item.get(module) ?? null) : item;
  return name === null ? undefined : { module: str(module).split('.')[0]!, name: str(name) };
}

/** Resolves every requisite. As in Salt, chunks with the same key are one state. */
export function resolveRequisites(chunks: readonly Chunk[], disabled: readonly string[] = []): StateNode[] {
  const byTag = new Map<string, StateNode>();
  chunks.forEach((chunk) => {
    const tag = tagOf(chunk);
    if (!byTag.has(tag)) byTag.set(tag, { chunk, targets: {}, missing: [] });
  });
  const nodes = new Map<Chunk, StateNode>();
  byTag.forEach((node) => nodes.set(node.chunk, node));
  const index = new ChunkIndex([...nodes.keys()]);

  function resolve(node: StateNode, requisite: Requisite): void {
    const { low, location } = node.chunk;
    const written = low.get(requisite) ?? null;
    const items = Array.isArray(written) ? written : [written];
    items.forEach((item, position) => {
      const reference = referenceOf(item);
      if (!reference) return;
      const found = index.find(reference);
      found.forEach((target) => (node.targets[requisite] ??= []).push(nodes.get(target)!));
      if (found.length > 0) return;
      node.missing.push({
        requisite,
        reference,
        message: `${requisite}: no state matches '${reference.module}: ${reference.name}'`,
        location: itemOrigins.get(items)?.[position] ?? low.originOf(requisite) ?? location,
        hint: index.suggest(reference),
      });
    });
  }

  const requisites = [...ORDERING, ...LISTENING].filter((requisite) => !disabled.includes(requisite));
  nodes.forEach((node) => {
    requisites.forEach((requisite) => node.chunk.low.has(requisite) && resolve(node, requisite));
    node.targets.prereq?.forEach((target) => (target.targets.prerequired ??= []).push(node));
  });
  return [...nodes.values()];
}
