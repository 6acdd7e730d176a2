import type { FileServer } from '../fileserver/file-server.ts';

export interface ListedFile {
  readonly saltenv: string;
  readonly path: string;
}

/** The files below a folder such as `_states`, in every environment. One that cannot be listed has none. */
export async function listEverywhere(files: FileServer, folder: string): Promise<ListedFile[]> {
  const environments = await files.environments().catch(() => []);
  const lists = environments.map(async (saltenv) => {
    const listing = await files.list(saltenv, folder).catch(() => undefined);
    return listing?.files.map((path) => ({ saltenv, path })) ?? [];
  });
  return (await Promise.all(lists)).flat();
}
