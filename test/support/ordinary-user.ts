import fs from 'node:fs';
import { PROJECT, temporaryFolder } from './qctl.ts';

/** Goes before a command, for root to run it as an ordinary user. */
export const AS_NOBODY = ['setpriv', '--reuid=65534', '--regid=65534', '--clear-groups'];

/** A folder that anyone may write in, with these folders of the checkout, which may be closed to other users. */
export function openCopy(...names) {
  const copy = temporaryFolder();
  for (const name of names) fs.cpSync(`${PROJECT}/${name}`, `${copy}/${name}`, { recursive: true });
  fs.chmodSync(copy, 0o777);
  return copy;
}
