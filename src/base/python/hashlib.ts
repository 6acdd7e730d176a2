import { ArgumentError } from './signature.ts';

/** It waits only for `node:crypto`, which is too slow to load for every run. */
export async function digest(algorithm: string, data: Buffer): Promise<Buffer> {
  const { createHash, getHashes } = await import('node:crypto');
  const name = algorithm.replace('_', '-');
  if (!getHashes().includes(name)) throw new ArgumentError(`knows no hash called '${algorithm}'`);
  return createHash(name).update(data).digest();
}
