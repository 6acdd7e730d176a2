/** How many calls to the host one state keeps under way. */
export const MAX_OVERLAP = 32;

/** Like `Promise.all(items.map(work))` with few under way at once. After a failure, it lets those end and starts no more. */
export async function overlap<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const failures: unknown[] = [];
  let next = 0;
  const lane = async (): Promise<void> => {
    while (next < items.length && failures.length === 0) {
      const index = next++;
      results[index] = await work(items[index]!);
    }
  };
  const lanes = Array.from({ length: Math.min(MAX_OVERLAP, items.length) }, lane);
  await Promise.all(lanes.map((running) => running.catch((error: unknown) => failures.push(error))));
  if (failures.length > 0) throw failures[0];
  return results;
}
