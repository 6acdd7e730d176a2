import type { Context } from '../context/context.ts';
import { Memo } from '../context/memo.ts';
import { findModules, type TreeModules } from '../extend/modules.ts';
import { functionFamilies } from '../functions/families.ts';
import { stateFamilies } from '../states/families.ts';
import { catalogueOf } from './catalogue.ts';

export type ContextParts = Pick<
  Context,
  'id' | 'settings' | 'grains' | 'pillar' | 'host' | 'files' | 'dom0' | 'emit' | 'stop'
>;

export const builtInStates = catalogueOf(stateFamilies);
export const builtInFunctions = catalogueOf(functionFamilies);

/** The context of one target's run, in the coordinator and in a worker alike. */
export async function createContext(parts: ContextParts, found?: TreeModules): Promise<Context> {
  const modules = found ?? (await findModules(parts.files));
  const builtIn = { states: builtInStates, functions: builtInFunctions };
  const hasModules = modules._states.length + modules._modules.length > 0;
  return {
    ...parts,
    ...(hasModules ? (await import('../extend/catalogue.ts')).withTreeModules(builtIn, modules, parts.emit) : builtIn),
    saltenv: parts.settings.string('saltenv') ?? 'base',
    test: parts.settings.flag('test'),
    memo: new Memo(),
  };
}
