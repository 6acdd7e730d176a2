import fs from 'node:fs';
import path from 'node:path';
import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import type { Context } from '../../../engine/context/context.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import type { Site } from '../../../engine/context/site.ts';
import { linkFolderName, noSuchTop } from '../../../engine/top/dot-tops.ts';
import {
  knownTops,
  namesIn,
  topsByName,
  treeOf,
  type KnownTop,
  type TopsArgs,
} from '../../../modules/top/functions/tree.ts';

function siteOf({ dom0 }: Context, names: readonly string[]): Site {
  if (names.length === 0) throw new QctlError('no top was named', { hint: "'qctl top.report' lists them." });
  return dom0!.site;
}

/** `_tops` in Qubes' usual root, or in base's first root where the usual one is not a root. */
async function linkFolder(context: Context, pillar: boolean): Promise<string> {
  const [setting, usual] = pillar ? ['topd_base_pillar', '/srv/pillar'] : ['topd_base_state', '/srv/salt'];
  const wanted = path.resolve(context.settings.string(setting) ?? usual);
  const roots = (await treeOf(context, pillar).describe('base')).sources.filter((source) => path.isAbsolute(source));
  const root = roots.includes(wanted) ? wanted : roots[0];
  if (root) return path.join(root, linkFolderName(context.settings));
  throw new QctlError(
    `the environment 'base' has no folder in ${pillar ? 'pillar' : 'file'}_roots to keep the links in`,
  );
}

function changing(link: string, change: () => void): void {
  try {
    change();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new QctlError(`cannot change ${link} (${code})`, {
      hint: code === 'EACCES' ? 'Run qctl as root.' : undefined,
    });
  }
}

async function unknown(context: Context, args: TopsArgs, name: string, tops: readonly KnownTop[]): Promise<QctlError> {
  const others = await knownTops(context, { ...args, pillar: !args.pillar });
  const hint = args.pillar ? 'It is a state top: leave out pillar=True.' : 'It is a pillar top: add pillar=True.';
  return noSuchTop(name, tops, others.some((top) => top.name === name) ? hint : undefined);
}

export const enable = defineFunction({
  effect: 'changes',
  summary: 'Enable tops, by linking each `.top` file into `_tops`. If one name is unknown, none is enabled.',
  ...topsByName,
  async run(args, context, { rest }) {
    const names = namesIn(args, rest);
    const site = siteOf(context, names);
    const [folder, known] = [await linkFolder(context, args.pillar), await knownTops(context, args)];
    const tops: KnownTop[] = [];
    for (const name of names) {
      const top = known.find((each) => each.name === name);
      if (!top) throw await unknown(context, args, name, known);
      if (!top.enabled && !path.isAbsolute(top.source)) {
        throw new QctlError(`${top.source} is in git, so no link can point at it`, {
          hint: 'Put its entries in a top.sls.',
        });
      }
      tops.push(top);
    }
    for (const { saltenv, name, source } of tops.filter((top) => !top.enabled)) {
      const link = path.join(folder, saltenv, name);
      changing(link, () => {
        fs.mkdirSync(site.path(path.dirname(link)), { recursive: true });
        if (fs.lstatSync(site.path(link), { throwIfNoEntry: false })?.isSymbolicLink()) fs.unlinkSync(site.path(link));
        fs.symlinkSync(source, site.path(link));
      });
    }
    return Object.fromEntries(tops.map(({ name, enabled }) => [name, { status: enabled ? 'unchanged' : 'enabled' }]));
  },
});

export const disable = defineFunction({
  effect: 'changes',
  summary: 'Disable tops, by removing their links from `_tops`. If one name is unknown, none is disabled.',
  ...topsByName,
  async run(args, context, { rest }) {
    const names = namesIn(args, rest);
    const site = siteOf(context, names);
    const [folder, known] = [await linkFolder(context, args.pillar), await knownTops(context, args)];
    const entry = (link: string): fs.Stats | undefined => fs.lstatSync(site.path(link), { throwIfNoEntry: false });
    const environments = args.saltenv ? [args.saltenv] : await treeOf(context, args.pillar).environments();
    const links = new Map<string, string>();
    for (const name of names) {
      // A broken link is served by no root, so it is looked for where top.enable would have put it.
      const usual = environments.map((saltenv) => path.join(folder, saltenv, name)).filter(entry);
      const found = [...usual, ...known.filter((top) => top.enabled && top.name === name).map((top) => top.source)];
      if (found.length === 0 && !known.some((top) => top.name === name))
        throw await unknown(context, args, name, known);
      for (const link of found) links.set(link, name);
    }
    const file = [...links.keys()].find((link) => !entry(link)?.isSymbolicLink());
    if (file)
      throw new QctlError(`${file} is not a link, so removing it would lose it`, {
        hint: 'Move it out of that folder.',
      });
    for (const link of links.keys()) changing(link, () => fs.unlinkSync(site.path(link)));
    const disabled = [...new Set(links.values())];
    return {
      disabled: disabled.length > 0 ? disabled : undefined,
      unchanged: names.filter((name) => !disabled.includes(name)),
    };
  },
});
