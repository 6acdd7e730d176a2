import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { findDependencies } from '../../src/dom0/plan/dependencies.ts';
import { MemoryQueue } from '../../src/dom0/power/memory-queue.ts';

const fleetOf = (chains) => ({ chain: async (name, link) => chains[name]?.[link] ?? [] });

test('a qube waits for its templates and netvms only where they are targets', async () => {
  const fleet = fleetOf({ disp: { template: ['dvm', 'debian'], netvm: ['firewall', 'net'] } });
  const graph = await findDependencies(fleet, ['debian', 'disp', 'fedora', 'net']);
  assert.deepEqual(graph.get('disp'), { templates: ['debian'], netvms: ['net'] });
});

test('a template does not wait for a netvm that is based on it', async () => {
  const graph = await findDependencies(fleetOf({ debian: { netvm: ['net'] }, net: { template: ['debian'] } }), [
    'debian',
    'net',
  ]);
  assert.deepEqual(graph.get('debian'), { templates: [], netvms: [] });
  assert.deepEqual(graph.get('net').templates, ['debian']);
});

test('whatever the order, exactly the jobs that fit in memory alone succeed', async () => {
  const needs = fc.array(fc.tuple(fc.integer({ min: 1, max: 3 }), fc.integer({ min: 1, max: 3 })), { maxLength: 6 });
  const property = fc.asyncProperty(fc.scheduler(), needs, async (scheduler, jobs) => {
    const queue = new MemoryQueue();
    let free = 4;
    async function attempt(parts) {
      let held = 0;
      try {
        for (const part of parts) {
          if (part > free) return false;
          [free, held] = [free - part, held + part];
          await scheduler.schedule(Promise.resolve());
        }
        return true;
      } finally {
        free += held;
      }
    }
    const ends = jobs.map((parts) =>
      queue.run(
        () => attempt(parts),
        (fitted) => !fitted,
        Function.prototype,
      ),
    );
    assert.deepEqual(
      await scheduler.waitFor(Promise.all(ends)),
      jobs.map(([a, b]) => a + b <= 4),
    );
  });
  await fc.assert(property, { seed: 45, numRuns: 100 });
});
