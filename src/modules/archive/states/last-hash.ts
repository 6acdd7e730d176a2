import { createHash } from 'node:crypto';
import path from 'node:path';
import type { Context } from '../../../engine/context/context.ts';
import { cacheFolder } from '../../../system/files/backup.ts';
import { makeFolders } from '../../../system/files/paths.ts';
import type { SourceFile } from '../../../system/files/source.ts';

export interface LastHash {
  /** Missing where no hash has been noted for this source and folder. */
  readonly changed: boolean | undefined;
  note(): Promise<void>;
}

/** How the archive compares with the one that was last extracted from this address into this folder. */
export async function lastHash(context: Context, folder: string, source: SourceFile): Promise<LastHash> {
  const { host } = context;
  const key = createHash('sha256').update(`${folder}\0${source.address}`).digest('hex');
  const record = path.join(cacheFolder(context), 'archive_hash', key);
  const hash = await source.hash(source.digest?.algorithm ?? 'sha256');
  const noted = (await host.stat(record)) && (await host.read(record)).toString();
  return {
    changed: noted === undefined ? undefined : noted !== hash,
    async note() {
      await makeFolders(host, path.dirname(record));
      await host.write(record, Buffer.from(hash));
    },
  };
}
