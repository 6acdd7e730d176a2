import type { Context } from '../engine/context/context.ts';
import { openSource, type SourceFile } from './files/source.ts';

export interface SourceOptions {
  readonly verify_ssl?: boolean;
}

/** As in Salt, package files and keys are fetched without a hash. */
export function openUnhashed(
  context: Context,
  source: string,
  { verify_ssl }: SourceOptions = {},
): Promise<SourceFile> {
  return openSource(context, { source, verify_ssl, skip_verify: true });
}

/** A path at which `user` can read a source. A `salt://` file is copied to where nobody else can. */
export async function readableBy(context: Context, source: string, user: string | undefined): Promise<string> {
  if (!source.startsWith('salt://')) return source;
  const { host } = context;
  const [file, folder] = await Promise.all([
    openUnhashed(context, source),
    host.temporaryFolder({ onDisk: true, forState: true }),
  ]);
  const account = user === undefined ? undefined : await host.user(user);
  const owner = { uid: account?.uid, gid: account?.gid };
  await host.write(`${folder}/copy`, await file.content(), { ...owner, mode: 0o600 });
  await host.setAttributes(folder, owner);
  return `${folder}/copy`;
}
