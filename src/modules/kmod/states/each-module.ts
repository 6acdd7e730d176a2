import { arg } from '../../../engine/context/arg.ts';
import type { Outcome } from '../../../engine/context/plan.ts';
import type { Host } from '../../../engine/host/host.ts';
import { failureOf } from '../../../system/tool.ts';
import { loadedModules, moduleName } from '../kernel-modules.ts';

export const modsArg = arg.strings('Several modules. `name` is then not used.');

/** Acts on every module even if one fails, and reports those that came or went along with them too. */
export async function eachModule(
  host: Host,
  modules: readonly string[],
  done: 'loaded' | 'removed',
  act: (module: string) => Promise<void>,
): Promise<Outcome> {
  const before = await loadedModules(host);
  const changes: Record<string, string> = {};
  const comments: string[] = [];
  let failed = false;
  for (const module of modules) {
    const failure = await failureOf(() => act(module));
    if (failure) failed = true;
    else changes[moduleName(module)] = done;
    comments.push(
      failure ? `Kernel module ${module} could not be ${done}: ${failure}` : `Kernel module ${module} was ${done}`,
    );
  }
  const after = await loadedModules(host);
  for (const module of [...before, ...after]) if (before.has(module) !== after.has(module)) changes[module] = done;
  return { failed, changes, comment: comments.join('\n') };
}
