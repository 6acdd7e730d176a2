import type { FileServer } from '../fileserver/file-server.ts';

/** The files below a folder such as `_states`, in every environment. One that cannot be listed has none. */
export async function listEverywhere(files: FileServer, folder: string): Promise<{ saltenv: string; path: string }[]> {
  const environments = await files.environments().catch(() => []);
  const lists = environments.map(async (saltenv) => {
    const listing = await files.list(saltenv, folder).catch(() => undefined);
    return listing?.files.map((path) => ({ saltenv, path })) ?? [];
  });
  return (await Promise.all(lists)).flat();
}
