import { PyDict } from '../../../base/python/dict.ts';
import { arg } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { defineFunction, type Extras } from '../../../engine/context/define-function.ts';
import { addressOf } from '../../../engine/fileserver/address.ts';
import { linkFolderName, noSuchTop } from '../../../engine/top/dot-tops.ts';
import { mergeEnabledTops } from '../../../engine/top/enabled.ts';
import { knownTops, namesIn, pillarArg, topsByName, treeOf, type KnownTop, type TopsArgs } from './tree.ts';

/** The named tops, or all of them. */
async function chosen(args: TopsArgs, context: Context, { rest }: Extras): Promise<KnownTop[]> {
  const [names, tops] = [namesIn(args, rest), await knownTops(context, args)];
  const unknown = names.find((name) => !tops.some((top) => top.name === name));
  if (unknown) throw noSuchTop(unknown, tops);
  return tops.filter(({ name }) => names.length === 0 || names.includes(name));
}

function byEnvironment(tops: readonly KnownTop[], enabled: boolean): PyDict {
  const wanted = tops.filter((top) => top.enabled === enabled);
  const sourcesIn = (saltenv: string): string[] =>
    wanted.filter((top) => top.saltenv === saltenv).map((top) => top.source);
  return new PyDict([...new Set(wanted.map((top) => top.saltenv))].map((saltenv) => [saltenv, sourcesIn(saltenv)]));
}

export const enabled = defineFunction({
  effect: 'reads',
  summary: 'The links of the enabled tops, by environment.',
  ...topsByName,
  run: async (...given) => byEnvironment(await chosen(...given), true),
});

export const disabled = defineFunction({
  effect: 'reads',
  summary: 'The `.top` files that are not enabled, by environment.',
  ...topsByName,
  run: async (...given) => byEnvironment(await chosen(...given), false),
});

export const isEnabled = defineFunction({
  effect: 'reads',
  summary: 'The named tops under `enabled` or `disabled`, by environment.',
  ...topsByName,
  async run(...given) {
    const tops = await chosen(...given);
    const groups = { disabled: byEnvironment(tops, false), enabled: byEnvironment(tops, true) };
    return new PyDict(Object.entries(groups).filter(([, group]) => group.size > 0));
  },
});

export const report = defineFunction({
  effect: 'reads',
  summary: 'Each top by its path, with its name, its environment and whether it is enabled.',
  ...topsByName,
  async run(...given) {
    const tops = await chosen(...given);
    return Object.fromEntries(
      tops.map(({ source, saltenv, path, name, enabled }) => [
        source,
        { saltenv, relpath: path, toppath: name, enabled },
      ]),
    );
  },
});

export const getTop = defineFunction({
  effect: 'reads',
  summary: "Every enabled top, rendered and merged. Qubes' own `top.sls` files call it.",
  args: {
    path: arg.string('The folder of the links; `salt://_tops` unless set.'),
    opts: arg.value("Has no effect: the run's own settings are used."),
    saltenv: arg.value('Only the tops enabled for this environment, `base` unless set. None means all.'),
    pillar: pillarArg,
  },
  run({ path, saltenv = 'base', pillar }, context) {
    const folder = path === undefined ? linkFolderName(context.settings) : addressOf(path, 'base').path;
    const files = treeOf(context, pillar);
    return mergeEnabledTops({ ...context, files }, typeof saltenv === 'string' ? `${folder}/${saltenv}` : folder);
  },
});
