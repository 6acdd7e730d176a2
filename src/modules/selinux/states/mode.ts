import { defineState } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged } from '../../../engine/context/plan.ts';
import { editConfig, readLines } from '../../../system/config-file.ts';
import { runChecked } from '../../../system/tool.ts';
import { configuredMode, runningMode, SELINUX_CONFIG } from '../selinux.ts';

const MODES = [
  ['Enforcing', /^(e.*|1|on|true)$/i],
  ['Permissive', /^(p.*|0|off|false)$/i],
  ['Disabled', /^d/i],
] as const;

export const mode = defineState({
  summary: 'Keep SELinux in the mode `name`, now and at boot: enforcing, permissive or disabled.',
  details: 'Disabled means permissive until the next boot. Where SELinux is disabled, the other two modes fail.',
  args: {},
  strictArgs: true,
  place: () => SELINUX_CONFIG,
  async plan({ name }, { host }) {
    const wanted = MODES.find(([, spelling]) => spelling.test(name))?.[0];
    if (!wanted) return failed(`${name} is not an accepted mode`);
    const [running, configured] = await Promise.all([runningMode(host), configuredMode(host)]);
    // Booting without labels on the files would lock the user out.
    if (running === 'Disabled' && wanted !== running)
      return failed('SELinux is disabled here, and cannot be started by a state');
    const switches = (running === 'Enforcing') !== (wanted === 'Enforcing');
    const stores = configured !== undefined && configured !== wanted;
    if (!switches && !stores) return unchanged(`SELinux is already in ${wanted} mode`);
    async function apply(): Promise<void> {
      if (switches) await runChecked(host, ['setenforce', wanted === 'Enforcing' ? '1' : '0']);
      const lines = await readLines(host, SELINUX_CONFIG);
      const edited = lines.map((line) => line.replace(/^\s*SELINUX=.*/, `SELINUX=${wanted!.toLowerCase()}`));
      if (stores) await editConfig(host, SELINUX_CONFIG, lines, edited);
    }
    return change({ old: switches ? running : configured, new: wanted }, apply, {
      would: `SELinux mode is set to be changed to ${wanted}`,
      done: `SELinux has been set to ${wanted} mode`,
    });
  },
});
