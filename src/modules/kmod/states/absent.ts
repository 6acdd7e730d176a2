import { arg } from '../../../engine/context/arg.ts';
import { defineState, THE_SYSTEM } from '../../../engine/context/define-state.ts';
import { change, unchanged } from '../../../engine/context/plan.ts';
import { runChecked } from '../../../system/tool.ts';
import { BOOT_LIST, bootModules, loadedModules, moduleName, removeFromBoot } from '../kernel-modules.ts';
import { eachModule, modsArg } from './each-module.ts';

export const absent = defineState({
  summary: 'Keep kernel modules unloaded.',
  args: {
    mods: modsArg,
    persist: arg.flag(`Also take them out of ${BOOT_LIST}.`),
    comment: arg.flag('With `persist`, comment the lines out in place of deleting them.', true),
  },
  strictArgs: true,
  place: ({ persist }) => (persist ? THE_SYSTEM : undefined),
  async plan({ name, mods = [name], persist, comment }, { host }) {
    const [loaded, atBoot] = await Promise.all([loadedModules(host), bootModules(host)]);
    const listed = (module: string): boolean => persist && atBoot.has(moduleName(module));
    const there = mods.filter((module) => loaded.has(moduleName(module)) || listed(module));
    if (there.length === 0) return unchanged(`Kernel module ${mods.join(', ')} is already removed`);
    const unload = async (module: string): Promise<void> => {
      if (loaded.has(moduleName(module))) await runChecked(host, ['rmmod', module]);
      if (listed(module)) await removeFromBoot(host, module, comment);
    };
    const would = `Kernel module ${there.join(', ')} is set to be removed`;
    return change({}, () => eachModule(host, there, 'removed', unload), { would });
  },
});
