import type { Context } from '../context/context.ts';
import { openUnhashed } from './packages/package-file.ts';

/** A path at which `user` can read a source. A `salt://` file is copied to where nobody else can. */
export async function readableBy(context: Context, source: string, user: string | undefined): Promise<string> {
  if (!source.startsWith('salt://')) return source;
  const { host } = context;
  const [file, folder] = await Promise.all([openUnhashed(context, source), host.temporaryFolder()]);
  const account = user === undefined ? undefined : await host.user(user);
  const owner = { uid: account?.uid, gid: account?.gid };
  await host.write(`${folder}/copy`, await file.content(), { ...owner, mode: 0o600 });
  await host.setAttributes(folder, owner);
  return `${folder}/copy`;
}
