import { BASELINE } from './rows.ts';
import { runOnce } from './run-once.ts';

const SLOW_ROWS_RUN_EVERY = 3;

function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** The first run makes the changes and fills the caches. It is not measured. */
async function warmUp(row, scope, peers) {
  console.error(`Preparing ${row.name} for ${row.peer ?? 'qctl'}`);
  const command = await row.prepare(scope, peers.get(row.peer));
  await runOnce(command);
  return { row, command, samples: [] };
}

async function sample({ command, samples }) {
  const { stdout, ...figures } = await runOnce(command);
  command.check(stdout);
  samples.push(figures);
}

const summarise = ({ row, samples }) => ({
  ...row,
  runs: samples.length,
  seconds: median(samples.map(({ seconds }) => seconds)),
  cpu: median(samples.map(({ cpu }) => cpu)),
  mebibytes: Math.max(...samples.map(({ mebibytes }) => mebibytes)),
});

/** The rows take turns, with the baseline before each, so that a slow spell of the machine falls on them all. */
export async function measure({ rows, runs, peers }, scope, stop) {
  const baseline = { row: BASELINE, command: BASELINE.prepare(), samples: [] };
  const entries = [];
  for (const row of rows) {
    stop.throwIfAborted();
    entries.push(await warmUp(row, scope, peers));
  }
  for (let round = 0; round < runs; round++) {
    console.error(`Round ${round + 1} of ${runs}`);
    const due = entries.filter(({ row }) => !(row.slow || row.peer) || round % SLOW_ROWS_RUN_EVERY === 0);
    for (const entry of due) {
      stop.throwIfAborted();
      await sample(baseline);
      await sample(entry);
    }
  }
  return [baseline, ...entries].map(summarise);
}
