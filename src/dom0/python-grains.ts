import { addPythonGrains, endPython } from '../engine/extend/python/slot.ts';
import type { Dom0 } from './open.ts';

/** Runs the tree's `_grains` in dom0, for dom0's states and for every pillar. Completion and `doc` go without. */
export async function withPythonGrains(dom0: Dom0): Promise<Dom0> {
  await addPythonGrains(dom0.context);
  endPython(dom0.context);
  return dom0;
}
