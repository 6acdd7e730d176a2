import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { FileServer } from '../fileserver/file-server.ts';

/** A `.top` file of a formula. */
export interface DotTop {
  readonly saltenv: string;
  readonly path: string;
  /** As Qubes names it: `my/deep/init.top` is `my.deep.top`. */
  readonly name: string;
}

/** The folder of a root that holds the links to the enabled tops. */
export const linkFolderName = (settings: Settings): string => settings.string('topd_dir_name') ?? '_tops';

/** The name of a `.top` file, from its path or from whatever the user calls it. */
export function topName(written: string): string {
  const bare = written
    .replace(/^salt:\/\//, '')
    .replace(/\.top$/, '')
    .replace(/\/init$|\/$/, '');
  return `${bare.replaceAll('/', '.').toLowerCase()}.top`;
}

/** Every `.top` file of the environments, but not the links that enable them. */
export async function listDotTops(files: FileServer, settings: Settings, only?: string): Promise<DotTop[]> {
  const links = `${linkFolderName(settings)}/`;
  const tops: DotTop[] = [];
  for (const saltenv of only === undefined ? await files.environments() : [only]) {
    const paths = (await files.list(saltenv, '')).files.filter(
      (path) => path.endsWith('.top') && !path.startsWith(links),
    );
    for (const path of paths) tops.push({ saltenv, path, name: topName(path) });
  }
  return tops;
}

export function noSuchTop(name: string, known: readonly { name: string }[], hint?: string): QctlError {
  const bare = (top: string): string => top.replace(/\.top$/, '');
  const near = didYouMean(
    bare(topName(name)),
    known.map((top) => bare(top.name)),
  );
  return new QctlError(`there is no top file ${topName(name)}`, {
    hint: hint ?? near ?? "'qctl top.disabled' lists the top files that can be enabled.",
  });
}
