import type { Context } from '../../context/context.ts';
import type { PythonSession } from './session.ts';

/** What a run keeps of its tree's Python. This much is loaded for a tree that has none. */
export const pythonSlot = (): {
  session?: PythonSession;
  /** Load each module afresh when it is next used. */
  reload: boolean;
  /** The functions that a template has looked for, and that no module has on this target. */
  absent: Set<string>;
} => ({ reload: false, absent: new Set() });

export const endPython = ({ memo }: Context): void => memo.of(pythonSlot).session?.close();

export function reloadPython({ memo }: Context): void {
  Object.assign(memo.of(pythonSlot), { reload: true, absent: new Set() });
}

/** Lays the grains of the tree's `_grains` over the target's. */
export async function addPythonGrains(context: Context): Promise<void> {
  if (context.python?.grains.length) await (await import('./grains.ts')).collect(context, context.python.grains);
}

/** A template cannot wait while it tests for a function, so the modules that its text tests for are loaded before. */
export async function settleTests(context: Context, template: string): Promise<void> {
  if (context.python?.modules.length) await (await import('./function.ts')).settle(context, template);
}
