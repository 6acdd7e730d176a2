import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { installedText } from '../../base/installed.ts';
import type { Host } from '../../engine/host/host.ts';

export const MAX_ARCHIVE_MEMBERS = 200_000;

export interface Archive {
  /** For messages. */
  readonly address: string;
  /** Where it is on the host. */
  readonly path: string;
  readonly format: 'tar' | 'zip';
  readonly password?: string;
}

const KINDS = ['file', 'directory', 'link', 'hardlink'] as const;

/** One entry of an archive, with its name and target as they are written there. */
export interface Member {
  readonly index: number;
  readonly name: string;
  readonly kind: (typeof KINDS)[number] | 'other';
  readonly target: string;
  readonly mode?: number;
  readonly mtime?: number;
  readonly user: string;
  readonly group: string;
  readonly uid?: number;
  readonly gid?: number;
}

function memberOf(untrusted: unknown, index: number): Member {
  const fields = { ...(untrusted as Record<string, unknown>) };
  const text = (key: string): string => (typeof fields[key] === 'string' ? fields[key] : '');
  const number = (key: string): number | undefined => (typeof fields[key] === 'number' ? fields[key] : undefined);
  return {
    index,
    name: text('name'),
    kind: KINDS.find((kind) => kind === fields.kind) ?? 'other',
    target: text('target'),
    mode: number('mode'),
    mtime: number('mtime'),
    user: text('user'),
    group: text('group'),
    uid: number('uid'),
    gid: number('gid'),
  };
}

/** Lists an archive on the host. With `into`, each regular file is also written to that folder, named by its index. */
export async function readArchive(host: Host, archive: Archive, into?: string): Promise<Member[]> {
  const stdin = JSON.stringify({ ...archive, into, limit: MAX_ARCHIVE_MEMBERS });
  const { status, stdout, stderr } = await host.run(['python3', '-I', '-B', '-c', installedText('targets/unpack.py')], {
    stdin,
  });
  const members: unknown = status === 0 ? JSON.parse(stdout.toString()) : undefined;
  if (Array.isArray(members)) return members.map(memberOf);
  throw new QctlError(`Failed to read the ${archive.format} archive ${archive.address}: ${stderr.toString().trim()}`);
}
