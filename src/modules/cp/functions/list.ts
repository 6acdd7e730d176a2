import { PyDict } from '../../../base/python/dict.ts';
import { arg } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import type { Listing } from '../../../engine/fileserver/file-server.ts';
import { listSls } from '../../../engine/sls/names.ts';
import { folderOf } from '../../../engine/sls/variables.ts';

export const saltenvArg = arg.string('The environment; that of the run unless set.');
const args = { saltenv: saltenvArg, prefix: arg.string('Only paths that start with this.').default('') };

async function listing(context: Context, saltenv: string | undefined, written: string): Promise<Listing> {
  const prefix = written.replace(/^\/+|\/+$/g, '');
  const { files, folders, links } = await context.files.list(saltenv ?? context.saltenv, folderOf(prefix));
  const wanted = (path: string): boolean => path.startsWith(prefix);
  return {
    files: files.filter(wanted),
    folders: folders.filter(wanted),
    links: links.filter(([path]) => wanted(path)),
  };
}

export const listFiles = defineFunction({
  effect: 'reads',
  summary: 'The files that `salt://` serves.',
  args,
  run: async ({ saltenv, prefix }, context) => (await listing(context, saltenv, prefix)).files,
});

export const listFolders = defineFunction({
  effect: 'reads',
  summary: 'The folders that `salt://` serves.',
  args,
  run: async ({ saltenv, prefix }, context) => (await listing(context, saltenv, prefix)).folders,
});

export const listLinks = defineFunction({
  effect: 'reads',
  summary: 'The links within the roots, each with its target.',
  args,
  run: async ({ saltenv, prefix }, context) => new PyDict((await listing(context, saltenv, prefix)).links),
});

export const listStates = defineFunction({
  effect: 'reads',
  summary: 'The name of every SLS.',
  args: { saltenv: saltenvArg },
  run: ({ saltenv }, context) => listSls(context, saltenv ?? context.saltenv),
});

export const envs = defineFunction({
  effect: 'reads',
  summary: 'The environments, sorted.',
  args: {},
  run: async (_args, { files }) => (await files.environments()).toSorted(),
});
