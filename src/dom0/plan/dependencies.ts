import type { Inventory } from './inventory.ts';

/** The other targets that must end before a qube starts. */
export interface Dependencies {
  /** Its template or disposable template, and that one's template, nearest first. It is held back if one fails. */
  readonly templates: readonly string[];
  readonly netvms: readonly string[];
}

/** Who waits for whom. A wait for a netvm is dropped where it would close a circle, as for a template that has one. */
export async function findDependencies(
  inventory: Pick<Inventory, 'chain'>,
  targets: readonly string[],
): Promise<Map<string, Dependencies>> {
  const isTarget = new Set(targets);
  const chain = async (name: string, link: 'template' | 'netvm'): Promise<string[]> =>
    (await inventory.chain(name, link)).filter((other) => isTarget.has(other));
  const graph = new Map<string, { templates: string[]; netvms: string[] }>();
  for (const name of targets) graph.set(name, { templates: await chain(name, 'template'), netvms: [] });

  function waitsFor(name: string, other: string): boolean {
    const reached = new Set([name]);
    for (const each of reached) {
      const { templates, netvms } = graph.get(each)!;
      for (const next of [...templates, ...netvms]) reached.add(next);
    }
    return reached.has(other);
  }

  for (const [name, { netvms }] of graph) {
    for (const netvm of await chain(name, 'netvm')) if (!waitsFor(netvm, name)) netvms.push(netvm);
  }
  return graph;
}
