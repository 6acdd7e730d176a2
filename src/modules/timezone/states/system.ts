import { arg } from '../../../engine/context/arg.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { isResetAtStart, protectHint } from '../../../system/protected-files.ts';
import { failureOf } from '../../../system/tool.ts';
import { hardwareClock, isCurrentZone, LOCALTIME, setHardwareClock, setZone } from '../timezone.ts';

const RESET = `At each start, Qubes gives a qube dom0's time zone. Set that, or ${protectHint('/etc/timezone')}.`;

export const system = defineState({
  summary: "Keep the system's time zone at `name`, such as `Europe/Berlin`.",
  args: { utc: arg.flag('Keep the hardware clock in UTC. False leaves it as it is.', true) },
  strictArgs: true,
  place: () => LOCALTIME,
  async plan({ name, utc }, context) {
    const { host } = context;
    const [isSet, clock] = await Promise.all([isCurrentZone(host, name), hardwareClock(host)]);
    const setsClock = utc && clock !== 'UTC';
    if (isSet && !setsClock) return unchanged(`Timezone ${name} already set`);
    async function apply(): Promise<Outcome> {
      if (!isSet) await setZone(host, name);
      const zone = isSet ? {} : { timezone: name };
      const problem = setsClock && (await failureOf(() => setHardwareClock(host, 'UTC')));
      return problem ? failed(problem, zone) : { changes: { ...zone, utc: setsClock || undefined } };
    }
    const what = [!isSet && `Timezone ${name}`, setsClock && 'UTC'].filter(Boolean).join(' and ');
    const warnings = !isSet && (await isResetAtStart(context, '/etc/timezone')) ? [RESET] : undefined;
    return { ...change({}, apply, { would: `${what} needs to be set`, done: `${what} set` }), warnings };
  },
});
