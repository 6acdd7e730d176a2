import path from 'node:path';
import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { arg } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import { folderOf } from '../../../engine/sls/variables.ts';

type ListingPart = 'files' | 'folders';

const saltenv = arg.string('The environment to look in.').default('base');

async function exists({ files }: Context, environment: string, wanted: string, kinds: ListingPart[]): Promise<boolean> {
  const listing = await files.list(environment, folderOf(wanted));
  return kinds.some((kind) => listing[kind].includes(wanted));
}

function existence(summary: string, ...kinds: ListingPart[]) {
  return defineFunction({
    effect: 'reads',
    summary,
    args: { path: arg.string('The path below the roots, as after salt://.').required(), saltenv },
    run: (args, context) => exists(context, args.saltenv, args.path, kinds),
  });
}

export const file_exists = existence('Tell whether the state tree has a file.', 'files');
export const dir_exists = existence('Tell whether the state tree has a folder.', 'folders');
export const path_exists = existence('Tell whether the state tree has a file or a folder.', 'files', 'folders');

export const findup = defineFunction({
  effect: 'reads',
  summary: 'Find the nearest file or folder of a name, from a folder of the state tree upwards.',
  args: {
    startpath: arg.string('The folder to start in, such as tpldir.').default(''),
    filenames: arg.strings('The names to look for, in order.').required(),
    saltenv,
  },
  async run({ startpath, filenames, saltenv: environment }, context) {
    const has = (wanted: string): Promise<boolean> => exists(context, environment, wanted, ['files', 'folders']);
    const start = path.posix.normalize(startpath).replace(/^\.$|\/$/, '');
    if (start && !(await has(start))) throw new QctlError(`the starting path '${start}' is not in the state tree`);
    for (let folder = start; ; folder = folderOf(folder)) {
      for (const candidate of filenames.map((name) => path.posix.join(folder, name))) {
        if (await has(candidate)) return candidate;
      }
      if (!folder) throw new QctlError(`found no ${filenames.join(' or ')} in or above '${startpath}'`);
    }
  },
});
