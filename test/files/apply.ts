import fs from 'node:fs';
import path from 'node:path';
import { inRunOrder, tree, writeFiles } from '../support/qctl.ts';

/** A set-up whose `apply` runs the given states, each `[function, name below out, arguments]`, and gives their results. */
export function workbench(files = {}) {
  const { root, json } = tree(files);
  const out = (name = '') => path.join(root, 'out', name);
  async function apply(states, ...args) {
    const entries = states.map(([fn, name, given = {}], index) => [
      `state-${index}`,
      { [fn]: Object.entries({ name: out(name), ...given }).map(([key, value]) => ({ [key]: value })) },
    ]);
    writeFiles(root, { 'srv/salt/s.sls': `#!json\n${JSON.stringify(Object.fromEntries(entries))}` });
    return inRunOrder((await json('state.apply', 's', ...args)).value);
  }
  return { root, out, apply, read: (name, encoding = 'utf8') => fs.readFileSync(out(name), encoding) };
}

export const verdicts = (results) => results.map(({ result }) => result);
export const allChanges = (results) => results.flatMap(({ changes }) => Object.keys(changes));
