import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { str } from '../../../base/python/repr.ts';
import type { Value } from '../../../base/python/value.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import type { FileServer } from '../../../engine/fileserver/file-server.ts';
import { linkFolderName, listDotTops, topName, type DotTop } from '../../../engine/top/dot-tops.ts';

export const pillarArg = arg.flag('Act on the pillar tops, not the state tops.');

/** What every function that takes the names of tops accepts. */
export const topsByName = {
  args: {
    paths: arg.strings('The names, given by keyword.'),
    saltenv: arg.string('Look in this environment alone.'),
    pillar: pillarArg,
  },
  positional: 0,
  rest: 'The names of tops, such as `mail` or `mail.client`.',
};
export type TopsArgs = ArgValues<typeof topsByName.args>;

export const namesIn = ({ paths = [] }: TopsArgs, rest: readonly Value[]): string[] => [
  ...new Set([...paths, ...rest.map(str)].map(topName)),
];

export function treeOf({ files, dom0 }: Context, pillar: boolean): FileServer {
  if (!pillar) return files;
  if (dom0) return dom0.pillarFiles;
  throw new QctlError("a qube cannot read the pillar's top files", { hint: 'Run this in dom0 alone.' });
}

export interface KnownTop extends DotTop {
  readonly enabled: boolean;
  /** The link where it is enabled, and otherwise the file. */
  readonly source: string;
}

/** The links that enable tops, then the `.top` files that have none. A link's environment is its folder's name. */
export async function knownTops(context: Context, { saltenv: only, pillar }: TopsArgs): Promise<KnownTop[]> {
  const files = treeOf(context, pillar);
  const tops: KnownTop[] = [];
  const add = async (home: string, top: DotTop, enabled: boolean): Promise<void> => {
    const file = await files.find(home, top.path);
    if (file && (only ?? top.saltenv) === top.saltenv) tops.push({ ...top, enabled, source: file.source });
  };
  for (const home of await files.environments()) {
    for (const path of (await files.list(home, linkFolderName(context.settings))).files) {
      const [, saltenv = home, name] = /^[^/]+\/(?:([^/|]+)[/|])?(.+\.top)$/.exec(path) ?? [];
      if (name) await add(home, { saltenv, path, name: topName(name) }, true);
    }
  }
  const linked = new Set(tops.map(({ saltenv, name }) => `${saltenv}/${name}`));
  for (const top of await listDotTops(files, context.settings, only)) {
    if (!linked.has(`${top.saltenv}/${top.name}`)) await add(top.saltenv, top, false);
  }
  return tops;
}
