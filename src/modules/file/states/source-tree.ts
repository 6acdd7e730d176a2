import path from 'node:path';
import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { parseSaltUrl } from '../../../engine/fileserver/address.ts';
import type { Listing } from '../../../engine/fileserver/file-server.ts';
import { withoutLastSlash } from '../../../engine/host/path.ts';
import { passes } from '../path-filter.ts';

export const sourceTreeArgs = {
  source: arg.strings('A salt:// folder. Of a list, the first that exists.').required(),
  saltenv: arg.string('The environment of a source that names none.'),
  include_pat: arg.strings('Copy only paths that match: a glob, or a regular expression after `E@`.'),
  exclude_pat: arg.strings('Neither copy nor clean paths that match: a glob, or a regular expression after `E@`.'),
  maxdepth: arg.integer('Copy only this many levels of folders; 0 is the top folder alone.'),
  include_empty: arg.flag('Copy empty folders too.'),
  keep_symlinks: arg.flag('Copy links as links, rather than what they lead to.'),
};

/** What file.recurse copies, each under the path that it gets on the target. */
export interface SourceTree {
  readonly saltenv: string;
  readonly files: readonly { readonly name: string; readonly path: string }[];
  readonly folders: readonly string[];
  readonly links: readonly { readonly name: string; readonly target: string }[];
}

async function firstFolder(
  context: Context,
  sources: readonly string[],
  fallback: string,
): Promise<{ saltenv: string; top: string; listing: Listing }> {
  const addresses = sources.map((source) => {
    const address = parseSaltUrl(source, fallback);
    if (!address)
      throw new QctlError(`Invalid source '${source}' (must be a salt:// URI)`, {
        hint: 'file.copy copies a folder of the target.',
      });
    return { saltenv: address.saltenv, top: withoutLastSlash(address.path) };
  });
  for (const { saltenv, top } of addresses) {
    const listing = await context.files.list(saltenv, top);
    if (listing.folders.length > 0 || listing.files.some((file) => file !== top)) return { saltenv, top, listing };
  }
  const missing = addresses.map(
    ({ saltenv, top }) => `The directory '${top}' does not exist on the salt fileserver in saltenv '${saltenv}'`,
  );
  throw new QctlError(missing.join('\n') || 'The list of sources is empty');
}

export async function readSourceTree(
  context: Context,
  name: string,
  args: ArgValues<typeof sourceTreeArgs>,
): Promise<SourceTree> {
  const { saltenv, top, listing } = await firstFolder(context, args.source, args.saltenv ?? context.saltenv);
  const below = (file: string): string => path.relative(`/${top}`, `/${file}`);
  const onTarget = (file: string): string => path.join(name, below(file));
  const links = new Map(args.keep_symlinks ? listing.links.filter(([link]) => link !== top) : []);
  const inLink = (file: string): boolean =>
    file.length > top.length && file !== '.' && (links.has(file) || inLink(path.dirname(file)));
  const chosen = (file: string): boolean =>
    below(file).split('/').length - 1 <= (args.maxdepth ?? Infinity) && passes(below(file), args);
  const copied = (file: string): boolean => chosen(file) && !inLink(file);

  const files = listing.files.filter(copied).map((file) => ({ name: onTarget(file), path: file }));
  // As in Salt, a folder that holds a link to a file gets `dir_mode` too.
  const holders = listing.files.filter((file) => chosen(file) && !inLink(path.dirname(file))).map(onTarget);
  const empty = args.include_empty ? listing.folders.filter((folder) => folder !== top && copied(folder)) : [];
  return {
    saltenv,
    files,
    folders: [...new Set([...holders.map((file) => path.dirname(file)), ...empty.map(onTarget)])].sort(),
    links: [...links]
      .filter(([link]) => chosen(link) && !inLink(path.dirname(link)))
      .map(([link, target]) => ({ name: onTarget(link), target })),
  };
}

export const pathsOf = ({ files, folders, links }: SourceTree): string[] => [
  ...folders,
  ...[...files, ...links].map(({ name }) => name),
];
