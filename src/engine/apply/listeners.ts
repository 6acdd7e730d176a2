import type { Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { formatDiagnostic } from '../../base/diagnostics/format.ts';
import { PyDict } from '../../base/python/dict.ts';
import type { Chunk } from '../compile/compile.ts';
import { isListening, type StateNode } from './requisites.ts';
import { failure, triggers, type ChunkResult } from './result.ts';

/** The states that listen to one that changed, each once. */
export function awakenedListeners(nodes: readonly StateNode[], results: ReadonlyMap<StateNode, ChunkResult>): Chunk[] {
  const changed = (node: StateNode): boolean => results.has(node) && triggers(results.get(node)!);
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

const isBare = ({ reference }: StateNode['missing'][number]): boolean => reference.module === 'id';

/** Salt passes over a `listen` to an ID that has no module before it and does not exist. */
export function ignoredListens(nodes: readonly StateNode[]): Diagnostic[] {
  return nodes.flatMap(({ missing }) => missing.filter((problem) => isListening(problem.requisite) && isBare(problem)));
}

/** A failure for each other `listen` that names no state. */
export function deafListeners(nodes: readonly StateNode[]): [Chunk, ChunkResult][] {
  return nodes.flatMap(({ chunk, missing }) =>
    missing
      .filter((problem) => isListening(problem.requisite) && !isBare(problem))
      .map((problem): [Chunk, ChunkResult] => {
        const name = `listen_${problem.reference.module}:${problem.reference.name}`;
        return [{ ...reactionOf(chunk), name, low: new PyDict() }, failure(formatDiagnostic(problem))];
      }),
  );
}
