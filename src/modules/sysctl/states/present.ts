import { arg } from '../../../engine/context/arg.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { change, unchanged } from '../../../engine/context/plan.ts';
import { persistence, sysctlConfigArg } from '../sysctl.ts';

export const present = defineState({
  summary: 'Keep the kernel parameter `name` at a value, now and at boot.',
  args: { value: arg.string('The value.').required(), config: sysctlConfigArg },
  strictArgs: true,
  place: ({ config }) => config,
  async plan({ name, value, config }, { host, test, state }) {
    const would = `Sysctl option ${name} would be changed to ${value}`;
    // An earlier state may be the one that installs procps.
    if (test && !(await host.which('sysctl'))) return change({}, () => undefined, { would });
    const persist = await persistence(host, name, value, config);
    if (!persist) return unchanged(`Sysctl value ${name} = ${value} is already set`);
    const changes = { [name]: state.low.get('value') };
    return change({}, () => persist().then(() => ({ changes })), {
      would,
      done: `Updated sysctl value ${name} = ${value}`,
    });
  },
});
