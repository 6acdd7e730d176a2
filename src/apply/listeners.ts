import type { Chunk } from '../compile/compile.ts';
import { formatDiagnostic } from '../diagnostics/format.ts';
import { PyDict } from '../render/python/dict.ts';
import { isListening, type StateNode } from './requisites.ts';
import { failure, hasChanges, type StateResult } from './result.ts';

/** The states that listen to one that changed, each once. */
export function awakenedListeners(nodes: readonly StateNode[], results: ReadonlyMap<StateNode, StateResult>): Chunk[] {
  const changed = (node: StateNode): boolean => results.has(node) && hasChanges(results.get(node)!);
  const listeners = nodes.flatMap((node) => [
    ...(node.targets.listen?.some(changed) ? [node] : []),
    ...(changed(node) ? (node.targets.listen_in ?? []) : []),
  ]);
  return [...new Set(listeners)].map((node) => node.chunk);
}

/** The state that Salt reports a listener's reaction as. */
export function reactionOf(chunk: Chunk): Chunk {
  return { ...chunk, id: `listener_${chunk.id}`, fun: 'mod_watch' };
}

/** A failure for each `listen` that names no state. */
export function deafListeners(nodes: readonly StateNode[]): [Chunk, StateResult][] {
  return nodes.flatMap(({ chunk, missing }) =>
    missing
      .filter(({ requisite }) => isListening(requisite))
      .map((problem): [Chunk, StateResult] => {
        const name = `listen_${problem.reference.module}:${problem.reference.name}`;
        return [{ ...reactionOf(chunk), name, low: new PyDict() }, failure(formatDiagnostic(problem))];
      }),
  );
}
