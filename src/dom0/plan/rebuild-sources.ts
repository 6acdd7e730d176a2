import type { Inventory } from './inventory.ts';

/** The templates from which this one is made in turn, nearest first. It is among them only in a circle. */
export function sourcesOf(sources: ReadonlyMap<string, string>, name: string): string[] {
  const chain: string[] = [];
  for (let next = sources.get(name); next && !chain.includes(next); next = sources.get(next)) chain.push(next);
  return chain;
}

/** The fleet with each rebuilt template based on its source, so that it waits for that. */
export function withSources(inventory: Inventory, sources: ReadonlyMap<string, string>): Pick<Inventory, 'chain'> {
  async function chain(name: string, link: 'template' | 'netvm'): Promise<string[]> {
    return link === 'template' && sources.has(name) ? sourcesOf(sources, name) : inventory.chain(name, link);
  }
  return { chain };
}
