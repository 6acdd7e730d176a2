import fs from 'node:fs';
import { findSandbox } from '../../src/sandbox/layout.ts';
import { loadState } from '../../src/sandbox/model/state.ts';

/** A file on the root volume of a halted template, in plain folders. To boot it for a look would make a revision. */
export function inRoot(box, template, file) {
  const layout = findSandbox(box.dir);
  return fs.readFileSync(layout.own('layers', loadState(layout).qubes.get(template).layers.at(-1), file), 'utf8');
}
