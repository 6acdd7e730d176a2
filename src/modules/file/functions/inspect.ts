import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import type { Data } from '../../../base/python/data.ts';
import { PyFloat } from '../../../base/python/value.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction, type FunctionDefinition } from '../../../engine/context/define-function.ts';
import type { FileInfo, Host } from '../../../engine/host/host.ts';
import { absolutePath, expandHome, statOf } from '../../../system/files/paths.ts';
import { formatMode, ownerNames } from '../../../system/files/permissions.ts';
import { HASH_ALGORITHMS, parseDigest } from '../../../system/files/source-hash.ts';
import { expandGlob } from '../glob.ts';
import { existing, followArg, pathArg } from './path-args.ts';

const TYPES = { file: 'file', directory: 'dir', link: 'link', other: 'other' };

function kindTest(summary: string, kind: FileInfo['kind']): FunctionDefinition {
  return defineFunction({
    effect: 'reads',
    summary,
    args: { path: pathArg },
    run: async ({ path }, { host }) => (await statOf(host, path, kind !== 'link'))?.kind === kind,
  });
}

function fact(summary: string, read: (found: FileInfo, host: Host) => Data | Promise<Data>): FunctionDefinition {
  return defineFunction({
    effect: 'reads',
    summary,
    args: { path: pathArg, follow_symlinks: followArg },
    run: async ({ path, follow_symlinks }, { host }) => read(await existing(host, path, follow_symlinks), host),
  });
}

export const file_exists = kindTest('Whether a path leads to a regular file.', 'file');
export const directory_exists = kindTest('Whether a path leads to a folder.', 'directory');
export const is_link = kindTest('Whether a path is a symbolic link.', 'link');

export const get_uid = fact("The number of a path's owner.", ({ uid }) => uid);
export const get_gid = fact("The number of a path's group.", ({ gid }) => gid);
export const get_user = fact(
  "The name of a path's owner.",
  async (found, host) => (await ownerNames(host, found)).user,
);
export const get_group = fact(
  "The name of a path's group.",
  async (found, host) => (await ownerNames(host, found)).group,
);
export const get_mode = fact("A path's permissions, as four octal digits.", ({ mode }) => formatMode(mode));

export const stats = defineFunction({
  effect: 'reads',
  summary: "A path's type, owner, mode, size and times.",
  args: {
    path: pathArg,
    hash_type: arg.choice(HASH_ALGORITHMS, 'Add this hash of the file, as `sum`.'),
    follow_symlinks: followArg,
  },
  async run({ path, hash_type, follow_symlinks }, { host }) {
    const file = await expandHome(host, path);
    const found = await existing(host, file, follow_symlinks);
    return {
      uid: found.uid,
      gid: found.gid,
      ...(await ownerNames(host, found)),
      atime: new PyFloat(found.atime),
      mtime: new PyFloat(found.mtime),
      ctime: new PyFloat(found.ctime),
      size: found.size,
      mode: formatMode(found.mode),
      sum: hash_type && (await host.hash(file, hash_type)),
      type: TYPES[found.kind],
      target: await host.realpath(file),
    };
  },
});

export const readlink = defineFunction({
  effect: 'reads',
  summary: 'Where a symbolic link points.',
  args: { path: pathArg, canonicalize: arg.flag('Follow every link to the end.') },
  async run({ path, canonicalize }, { host }) {
    const link = await absolutePath(host, path);
    const target = (await host.stat(link))?.linkTarget;
    if (target === undefined) throw new QctlError(`${path} is not a symbolic link`);
    return canonicalize ? host.realpath(link) : target;
  },
});

export const readdir = defineFunction({
  effect: 'reads',
  summary: 'The names in a folder, after `.` and `..`.',
  args: { path: pathArg },
  run: async ({ path }, { host }) => [
    '.',
    '..',
    ...(await host.list(await absolutePath(host, path))).map(({ name }) => name).sort(),
  ],
});

export const get_hash = defineFunction({
  effect: 'reads',
  summary: 'The hash of a file.',
  args: {
    path: pathArg,
    form: arg.choice(HASH_ALGORITHMS, 'The kind of hash.').default('sha256'),
    chunk_size: arg.integer('Has no effect.'),
  },
  run: async ({ path, form }, { host }) => host.hash(await expandHome(host, path), form),
});

export const check_hash = defineFunction({
  effect: 'reads',
  summary: 'Whether a file has a hash.',
  args: { path: pathArg, file_hash: arg.string('HASH, TYPE=HASH or TYPE:HASH.').required() },
  async run({ path, file_hash }, { host }) {
    const { algorithm, hex } = parseDigest(file_hash.replace(':', '='));
    return (await host.hash(await expandHome(host, path), algorithm)) === hex;
  },
});

export const path_exists_glob = defineFunction({
  effect: 'reads',
  summary: 'Whether any path matches a glob.',
  args: { path: pathArg },
  run: async ({ path }, { host }) => (await expandGlob(host, path)).length > 0,
});

export const access = defineFunction({
  effect: 'reads',
  summary: 'Whether a path exists, or may be read, written or run.',
  args: { path: pathArg, mode: arg.choice(['f', 'r', 'w', 'x'], 'Which of the four.').required() },
  async run({ path, mode }, { host }) {
    const file = await absolutePath(host, path);
    if (!(await statOf(host, file))) return false;
    return mode === 'f' || (await host.run(['test', `-${mode}`, file])).status === 0;
  },
});
