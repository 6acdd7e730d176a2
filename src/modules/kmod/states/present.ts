import { arg } from '../../../engine/context/arg.ts';
import { defineState, THE_SYSTEM } from '../../../engine/context/define-state.ts';
import { change, unchanged } from '../../../engine/context/plan.ts';
import { operand, runChecked } from '../../../system/tool.ts';
import { addToBoot, BOOT_LIST, bootModules, isBuiltIn, loadedModules, moduleName } from '../kernel-modules.ts';
import { eachModule, modsArg } from './each-module.ts';

export const present = defineState({
  summary: 'Keep kernel modules loaded.',
  args: { mods: modsArg, persist: arg.flag(`Also list them in ${BOOT_LIST}, to be loaded at boot.`) },
  strictArgs: true,
  place: ({ persist }) => (persist ? THE_SYSTEM : undefined),
  async plan({ name, mods = [name], persist }, { host }) {
    const [loaded, atBoot] = await Promise.all([loadedModules(host), bootModules(host)]);
    const unlisted = (module: string): boolean => persist && !atBoot.has(moduleName(module));
    const missing: string[] = [];
    for (const module of mods.map((one) => operand('module name', one))) {
      const inKernel = loaded.has(moduleName(module)) || (await isBuiltIn(host, module));
      if (!inKernel || unlisted(module)) missing.push(module);
    }
    if (missing.length === 0) return unchanged(`Kernel module ${mods.join(', ')} is already present`);
    const load = async (module: string): Promise<void> => {
      await runChecked(host, ['modprobe', module]);
      if (unlisted(module)) await addToBoot(host, module);
    };
    const would = `Kernel module ${missing.join(', ')} is set to be loaded`;
    return change({}, () => eachModule(host, missing, 'loaded', load), { would });
  },
});
