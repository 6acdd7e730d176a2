// `npm run bench`. docs/performance.md says what it measures, and how.
import { describeMachine } from './machine.ts';
import { measure } from './measure.ts';
import { readOptions, USAGE } from './options.ts';
import { table } from './table.ts';

const stop = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stop.abort(new Error('interrupted')));

const cleanUps = [];
/** Stands where a test would, for the sandboxes to be destroyed after. */
const scope = { after: (cleanUp) => cleanUps.push(cleanUp) };

async function bench({ help, rows, runs, peers }) {
  if (help) return console.log(USAGE);
  const barred = rows.filter(({ needsRoot }) => needsRoot && process.getuid() !== 0);
  const possible = rows.filter((row) => !barred.includes(row));
  if (possible.length > 0) {
    const machine = await describeMachine(peers);
    console.log(`${table(await measure({ rows: possible, runs, peers }, scope, stop.signal))}\n\n${machine}`);
  }
  if (barred.length > 0) console.log(`Left out, as they need root: ${barred.map(({ name }) => name).join(', ')}.`);
}

try {
  await bench(readOptions(process.argv.slice(2)));
} catch (error) {
  console.error(`bench: ${(stop.signal.reason ?? error).message}`);
  process.exitCode = 1;
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
}
