import fs from 'node:fs';
import { PROJECT, temporaryFolder } from './qctl.ts';

/** Goes before a command, for root to run it as an ordinary user. */
export const AS_NOBODY = ['setpriv', '--reuid=65534', '--regid=65534', '--clear-groups'];

const PRELOAD = 'test/support/code-cache.cjs';

/** The environment in which to run such a copy. */
export const variablesFor = (copy) => ({
  TMPDIR: copy,
  NODE_OPTIONS: `--require=${copy}/${PRELOAD}`,
  NODE_EXTRA_CA_CERTS: undefined,
});

/** A folder that anyone may write in, with these folders of the checkout, which may be closed to other users. */
export function openCopy(...names) {
  const copy = temporaryFolder();
  for (const name of [...names, PRELOAD, '.build/test/code-cache'].filter((each) =>
    fs.existsSync(`${PROJECT}/${each}`),
  ))
    fs.cpSync(`${PROJECT}/${name}`, `${copy}/${name}`, { recursive: true, preserveTimestamps: true });
  fs.chmodSync(copy, 0o777);
  return copy;
}
