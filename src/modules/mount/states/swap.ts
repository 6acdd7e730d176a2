import { arg } from '../../../engine/context/arg.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { operand, runChecked } from '../../../system/tool.ts';
import { activeSwaps, devicePath } from '../active.ts';
import { Fstab, fstabArgs } from '../fstab.ts';
import { planSteps, storing } from './steps.ts';

export const swap = defineState({
  summary: 'Keep the device or file `name` in use as swap space.',
  args: { persist: arg.flag('Keep an entry in the fstab.', true), config: fstabArgs.config },
  strictArgs: true,
  place: ({ persist, config }) => (persist ? config : undefined),
  async plan({ name, persist, config }, { host }) {
    const path = (await devicePath(host, name)) ?? name;
    async function take(): Promise<Record<string, string>> {
      await runChecked(host, ['swapon', operand('device', name)]);
      return (await activeSwaps(host)).get(path) ?? { swap: name };
    }
    const entry = { device: name, name: 'none', fstype: 'swap', opts: 'defaults', dump: '0', pass_num: '0' };
    const known = { match_on: ['device', 'fstype'], not_change: true };
    const steps = [
      ...((await activeSwaps(host)).has(path) ? [] : [{ what: 'activated', take }]),
      ...(persist ? storing((await Fstab.read(host, config)).placing(entry, known), config) : []),
    ];
    return planSteps(`Swap ${name}`, steps, `Swap ${name} already active`);
  },
});
