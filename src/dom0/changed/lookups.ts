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

/** A worker may ask without end. Past about this size of a record, its job is not recorded. */
export const MAX_LOOKUPS_LENGTH = 8 * 1024 * 1024;
const LENGTH_BESIDE_KEY = 64;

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
  #length = 0;

  constructor(private readonly digest: Digest) {}

  /** Nothing where there were too many to note. */
  async all(): Promise<AnsweredLookup[] | undefined> {
    return this.#length > MAX_LOOKUPS_LENGTH ? undefined : Promise.all(this.#answers.values());
  }

  /** Each answer is noted before it is given, so an edit in between shows as a difference next time. */
  watch(files: FileServer): FileServer {
    const note = (kind: Lookup['kind'], saltenv = '', path = ''): Promise<unknown> => {
      const lookup = { kind, saltenv, path };
      const key = keyOf(lookup);
      if (!this.#answers.has(key)) this.#length += key.length + LENGTH_BESIDE_KEY;
      if (this.#length > MAX_LOOKUPS_LENGTH) return Promise.resolve();
      const answered =
        this.#answers.get(key) ?? digestOfAnswer(files, lookup, this.digest).then((digest) => ({ ...lookup, digest }));
      this.#answers.set(key, answered);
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
