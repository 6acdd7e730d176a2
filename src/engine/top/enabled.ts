import { mergeInto } from '../../base/merge.ts';
import { deepCopy } from '../../base/python/data.ts';
import { PyDict } from '../../base/python/dict.ts';
import type { Context } from '../context/context.ts';
import type { ServedFile } from '../fileserver/file-server.ts';
import { linkFolderName } from './dot-tops.ts';
import { entriesOf, type TopSection } from './entries.ts';
import { sectionsOf } from './merge.ts';
import { mergedByTopd, readTop, warnIn, type TopFile } from './read.ts';

/** The links in `folder`, such as `_tops/user/mail.top`, of every environment's roots, in the order of their names. */
async function enabledFiles(context: Context, folder: string): Promise<ServedFile[]> {
  const found: ServedFile[] = [];
  for (const saltenv of await context.files.environments()) {
    const { files, links } = await context.files.list(saltenv, folder);
    const served = new Set(files);
    for (const [path, target] of links.filter(([link]) => link.endsWith('.top') && !served.has(link))) {
      const hint = `Remove it with 'qctl top.disable ${path.replace(/^.*\/|\.top$/g, '')}' (and pillar=True for a pillar top).`;
      warnIn(context, { message: `the enabled top ${path} is ignored, because ${target} no longer exists`, hint });
    }
    const tops = await Promise.all(
      files.filter((path) => path.endsWith('.top')).map((path) => context.files.find(saltenv, path)),
    );
    found.push(...tops.filter((file) => file !== undefined));
  }
  return found;
}

/** Qubes' `top.get_top`: every enabled top as one. The names under equal targets add up. */
export async function mergeEnabledTops(context: Context, folder: string): Promise<PyDict> {
  const merged = new PyDict();
  for (const file of await enabledFiles(context, folder)) {
    for (const section of sectionsOf(await readTop(context, file))) {
      // A malformed section is reported here, where its own file is still known.
      entriesOf(section);
      const part = new PyDict().set(section.saltenv, section.targets, section.location);
      mergeInto(merged, part, true);
    }
  }
  const sorted = new PyDict();
  for (const saltenv of merged.keys().sort())
    sorted.set(saltenv, merged.get(saltenv) ?? null, merged.originOf(saltenv));
  context.memo.of(mergedByTopd).push(sorted);
  return deepCopy(sorted);
}

/**
 * The enabled tops' sections for one environment. On Qubes it is base's top file that merges them, and `saltenv=` or
 * `pillarenv=` keeps that one from being read.
 */
export async function enabledSections(context: Context, saltenv: string): Promise<TopSection[]> {
  if (saltenv === 'base') return [];
  const tops: TopFile[] = [];
  for (const file of await enabledFiles(context, linkFolderName(context.settings)))
    tops.push(...(await readTop(context, file)));
  return sectionsOf(tops).filter((section) => section.saltenv === saltenv);
}
