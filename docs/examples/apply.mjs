// Applies an SLS to some qubes, and reports as it goes: node apply.mjs SLS QUBE...
import { apply } from 'qctl';

const [sls, ...targets] = process.argv.slice(2);

const result = await apply({
  sls,
  targets,
  skipDom0: true,
  onEvent(event) {
    if (event.type === 'state-ended')
      console.log(`${event.target}: ${event.id} ${event.changed ? 'changed' : 'unchanged'}`);
  },
});

for (const { target, verdict, states } of result.targets) console.log(`${target}: ${verdict}, ${states.length} states`);
process.exitCode = result.ok ? 0 : 1;
