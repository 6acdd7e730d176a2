import { createHmac, randomBytes } from 'node:crypto';
import { schema } from '../../base/untrusted.ts';
import type { HistoryStore } from '../history/store.ts';

export type Digest = (data: unknown) => string;

/** No qube has such a name. */
const KEY_FILE = '.key';
const storedKey = schema.object({ key: schema.string(64) });

/**
 * Digests under this machine's own key, which is made when it is first needed. A plain hash of a pillar would let
 * whoever has a record try guesses at a password in it.
 */
export function keyedDigest(store: HistoryStore): Digest {
  let key = store.load('changed', KEY_FILE, storedKey)?.key;
  if (key === undefined) store.save('changed', KEY_FILE, { key: (key = randomBytes(32).toString('hex')) });
  return (data) =>
    createHmac('sha256', key)
      .update(JSON.stringify([data]))
      .digest('base64url')
      .slice(0, 22);
}
