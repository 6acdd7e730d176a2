import { arg } from '../../../engine/context/arg.ts';
import { defineFunction, type FunctionDefinition } from '../../../engine/context/define-function.ts';
import { runChecked } from '../../../system/tool.ts';
import { currentZone, hardwareClock, isCurrentZone, setHardwareClock, setZone } from '../timezone.ts';

const timezone = arg.string('The zone, such as `Europe/Berlin`.').required();

const fromDate = (format: string, summary: string): FunctionDefinition =>
  defineFunction({
    effect: 'reads',
    summary,
    args: {},
    run: async (_args, { host }) => (await runChecked(host, ['date', format])).trim(),
  });

export const get_zonecode = fromDate('+%Z', "The time zone's abbreviation, such as `CET`.");
export const get_offset = fromDate('+%z', 'The offset from UTC, such as `+0100`.');

export const get_zone = defineFunction({
  effect: 'reads',
  summary: "The name of the system's time zone.",
  args: {},
  run: (_args, { host }) => currentZone(host),
});

export const zone_compare = defineFunction({
  effect: 'reads',
  summary: 'Whether the system keeps this time zone.',
  args: { timezone },
  run: ({ timezone }, { host }) => isCurrentZone(host, timezone),
});

export const set_zone = defineFunction({
  effect: 'changes',
  summary: "Set the system's time zone.",
  args: { timezone },
  run: ({ timezone }, { host }) => setZone(host, timezone).then(() => true),
});

export const get_hwclock = defineFunction({
  effect: 'reads',
  summary: 'What the hardware clock keeps: `UTC` or `localtime`.',
  args: {},
  run: (_args, { host }) => hardwareClock(host),
});

export const set_hwclock = defineFunction({
  effect: 'changes',
  summary: 'Set what the hardware clock keeps.',
  args: { clock: arg.choice(['UTC', 'localtime'], 'The time to keep.').required() },
  run: ({ clock }, { host }) => setHardwareClock(host, clock).then(() => true),
});
