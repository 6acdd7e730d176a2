import fs from 'node:fs';
import path from 'node:path';
import { PROJECT } from '../support/qctl.ts';

export const pageOf = (name) => fs.readFileSync(path.join(PROJECT, 'docs', name), 'utf8');

/** The code blocks of a page whose first line names a file, as files below `root`. */
export function examplesOf(name, root = 'srv/salt') {
  const blocks = pageOf(name).matchAll(/^```\w+\n((?:\/\/|#) (\S+)\n[^]*?)^```/gm);
  return Object.fromEntries(Array.from(blocks, ([, text, file]) => [path.join(root, file), text]));
}

/** `{ name: text }` as files of the base environment. */
export const inBase = (files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`srv/salt/${name}`, text]));
