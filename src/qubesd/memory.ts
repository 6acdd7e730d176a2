import type { AdminClient } from './client.ts';
import { getProperty } from './properties.ts';
import { listQubes, pairsOf } from './qubes.ts';

async function totalMemory(): Promise<number> {
  const { execa } = await import('execa');
  const { stdout } = await execa('xl', ['info', 'total_memory'], { reject: false, stdin: 'ignore', detached: true });
  // Only root may ask Xen.
  return Number(stdout) || Infinity;
}

/**
 * Why a qube is sure not to fit in memory, if it is. qmemman takes back what a qube can spare, so a running one counts
 * only with the memory that it starts with, or with less if it has less.
 */
export async function foreseeShortage(admin: AdminClient, name: string): Promise<string | undefined> {
  const initial = async (qube: string): Promise<number> => Number((await getProperty(admin, qube, 'memory')).value);
  const current = async (qube: string): Promise<number> =>
    Number(pairsOf((await admin.call('admin.vm.CurrentState', qube)).split(' ')).get('mem')) / 1024;
  let free = await totalMemory();
  for (const { name: other, klass, state } of await listQubes(admin)) {
    if (state === 'Halted' || klass === 'AdminVM' || klass === 'RemoteVM') continue;
    // A disposable may be gone by now.
    free -= await Promise.all([initial(other), current(other)]).then(
      (sizes) => Math.min(...sizes),
      () => 0,
    );
  }
  const needed = await initial(name);
  return needed > free ? `it needs ${needed} MiB, and at most ${Math.max(0, Math.floor(free))} are free` : undefined;
}
