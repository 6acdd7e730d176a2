import type { Context } from '../engine/context/context.ts';
import { Memo } from '../engine/context/memo.ts';
import { findModules, type TreeModules } from '../engine/extend/modules.ts';
import { Secrets } from '../language/secrets/secrets.ts';
import { lateGrainsOf } from './grains/late.ts';

/** `states` and `functions` are the built-in ones. */
export type ContextParts = Omit<Context, 'saltenv' | 'test' | 'memo' | 'renderDepth' | 'secrets'> &
  Partial<Pick<Context, 'secrets'>>;

/** The context of one target's run, in the coordinator and in a worker alike. */
export async function createContext(parts: ContextParts, found?: TreeModules): Promise<Context> {
  const modules = found ?? (await findModules(parts.files));
  const hasModules = modules._states.length + modules._modules.length + modules.python.modules.length > 0;
  return {
    ...parts,
    ...(hasModules && (await import('../engine/extend/catalogue.ts')).withTreeModules(parts, modules, parts.emit)),
    python: modules.python,
    saltenv: parts.settings.string('saltenv') ?? 'base',
    test: parts.settings.flag('test'),
    lateGrains: lateGrainsOf(parts.host),
    memo: new Memo(),
    secrets: parts.secrets ?? new Secrets(parts.settings),
  };
}
