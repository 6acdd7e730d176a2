import type { Context } from '../context/context.ts';
import { Memo } from '../context/memo.ts';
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
export function createContext(parts: ContextParts): Promise<Context> {
  return Promise.resolve({
    ...parts,
    states: builtInStates,
    functions: builtInFunctions,
    saltenv: parts.settings.string('saltenv') ?? 'base',
    test: parts.settings.flag('test'),
    memo: new Memo(),
  });
}
