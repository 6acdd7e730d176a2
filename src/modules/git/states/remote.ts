import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import type { Git } from '../git.ts';
import type { LatestArgs } from './latest-args.ts';

/** Object ids by full ref name. */
export type Refs = ReadonlyMap<string, string>;

/** What `rev` means on the remote. */
export interface RemoteRevision {
  readonly kind: 'head' | 'branch' | 'tag' | 'commit';
  /** For the kind `commit`, it may be abbreviated. */
  readonly commit: string;
}

export function parseRefs(lines: readonly string[]): Refs {
  return new Map(lines.map((line) => line.split(/\s/)).map(([id = '', ref = '']) => [ref, id]));
}

export async function localRefs(git: Git): Promise<Refs> {
  return parseRefs(await git.lines('for-each-ref', '--format=%(objectname) %(refname)'));
}

export function tagsOf(refs: Refs): Set<string> {
  return new Set([...refs.keys()].flatMap((ref) => /^refs\/tags\/([^^]+)$/.exec(ref)?.[1] ?? []));
}

/** Nothing for the HEAD of an empty repository. */
export function resolveRevision(refs: Refs, { rev, depth }: LatestArgs): RemoteRevision | undefined {
  const meanings = [
    ['head', rev === 'HEAD' ? refs.get('HEAD') : undefined],
    ['branch', refs.get(`refs/heads/${rev}`)],
    ['tag', refs.get(`refs/tags/${rev}^{}`) ?? refs.get(`refs/tags/${rev}`)],
    ['commit', /^[\da-f]{4,64}$/i.test(rev) ? rev.toLowerCase() : undefined],
  ] as const;
  for (const [kind, commit] of meanings) {
    if (commit === undefined) continue;
    if (kind !== 'commit' || depth === undefined) return { kind, commit };
    throw new QctlError("When 'depth' is used, 'rev' must be a branch or a tag of the remote repository");
  }
  if (rev === 'HEAD') return undefined;
  throw new QctlError(`No revision matching '${rev}' exists in the remote repository`);
}

export async function fetchRefs(git: Git, given: LatestArgs, refspecs: readonly string[]): Promise<void> {
  try {
    await git.transfer('fetch', ...(given.force_fetch ? ['--force'] : []), given.remote, ...refspecs);
  } catch (error) {
    if (error instanceof QctlError && error.message.includes('[rejected]')) {
      error.hint = "The remote's history was rewritten. Set force_fetch: True to fetch it all the same.";
    }
    throw error;
  }
}
