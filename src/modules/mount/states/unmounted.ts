import { arg } from '../../../engine/context/arg.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { isSameDevice, mountArgs, mountAt, unmount } from '../active.ts';
import { Fstab, fstabArgs, mountPoint } from '../fstab.ts';
import { planSteps, type MountStep } from './steps.ts';

export const unmounted = defineState({
  summary: 'Keep anything from being mounted at `name`.',
  args: {
    device: arg.string('Act only on this device.'),
    config: fstabArgs.config,
    persist: arg.flag('Remove its entry from the fstab too.'),
    user: mountArgs.user,
  },
  place: ({ persist, config }) => (persist ? config : undefined),
  async plan({ name: given, device, config, persist, user }, { host }) {
    const name = mountPoint(given);
    const active = await mountAt(host, name);
    const fits = async (opts: string[]): Promise<boolean> =>
      !device || isSameDevice(host, active!, { name, device, opts });
    const steps: MountStep[] = [];
    if (active && ((await fits([])) || (await fits(['bind']))))
      steps.push({ what: 'unmounted', take: () => unmount(host, name, { user }).then(() => ({ umount: true })) });
    const fstab = persist ? await Fstab.read(host, config) : undefined;
    const entries = fstab?.entries(name, device) ?? [];
    if (fstab && entries.length > 0)
      steps.push({
        what: `removed from ${config}`,
        take: () => fstab.remove(entries).then(() => ({ persist: 'purged' })),
      });
    return planSteps(name, steps, 'Target was already unmounted');
  },
});
