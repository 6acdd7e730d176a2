import type { FileServer } from '../../engine/fileserver/file-server.ts';
import type { Digest } from './digest.ts';

export const LOOKUP_KINDS = ['environments', 'describe', 'find', 'list', 'read'] as const;

/** A question to the file server. */
export interface Lookup {
  readonly kind: (typeof LOOKUP_KINDS)[number];
  readonly saltenv: string;
  readonly path: string;
}

export interface AnsweredLookup extends Lookup {
  readonly digest: string;
}

export const keyOf = ({ kind, saltenv, path }: Lookup): string => JSON.stringify([kind, saltenv, path]);

async function answer(files: FileServer, { kind, saltenv, path }: Lookup): Promise<unknown> {
  if (kind === 'environments') return files.environments();
  if (kind === 'describe') return files.describe(saltenv);
  if (kind === 'list') return files.list(saltenv, path);
  const file = await files.find(saltenv, path);
  return file && (kind === 'read' ? files.hash(file, 'sha256') : [file.source, file.mode, file.size]);
}

/** The digest of what the server answers now. That of an error equals no other. */
export const digestOfAnswer = (files: FileServer, lookup: Lookup, digest: Digest): Promise<string> =>
  answer(files, lookup).then(digest, () => crypto.randomUUID());

export function describeLookup({ kind, saltenv, path }: Lookup): string {
  if (kind === 'environments') return 'the list of environments';
  if (kind === 'describe') return `the roots of the environment '${saltenv}'`;
  return `the ${kind === 'list' ? 'folder' : 'file'} ${saltenv}:${path || '/'}`;
}

/** Notes what one job asks of the file server. */
export class LookupLog {
  readonly #answers = new Map<string, Promise<AnsweredLookup>>();

  constructor(private readonly digest: Digest) {}

  all(): Promise<AnsweredLookup[]> {
    return Promise.all(this.#answers.values());
  }

  /** Each answer is noted before it is given, so an edit in between shows as a difference next time. */
  watch(files: FileServer): FileServer {
    const note = (kind: Lookup['kind'], saltenv = '', path = ''): Promise<unknown> => {
      const lookup = { kind, saltenv, path };
      const answered =
        this.#answers.get(keyOf(lookup)) ??
        digestOfAnswer(files, lookup, this.digest).then((digest) => ({ ...lookup, digest }));
      this.#answers.set(keyOf(lookup), answered);
      return answered;
    };
    return {
      environments: () => note('environments').then(() => files.environments()),
      describe: (saltenv) => note('describe', saltenv).then(() => files.describe(saltenv)),
      find: (saltenv, path) => note('find', saltenv, path).then(() => files.find(saltenv, path)),
      list: (saltenv, folder) => note('list', saltenv, folder).then(() => files.list(saltenv, folder)),
      read: (file) => note('read', file.saltenv, file.path).then(() => files.read(file)),
      hash: (file, algorithm) => note('read', file.saltenv, file.path).then(() => files.hash(file, algorithm)),
      async *stream(file) {
        await note('read', file.saltenv, file.path);
        yield* files.stream(file);
      },
    };
  }
}
