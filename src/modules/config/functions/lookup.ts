import { merge as mergeDicts } from '../../../base/merge.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { fnmatch } from '../../../base/python/fnmatch.ts';
import { str } from '../../../base/python/repr.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import { loadGrains, loadGrainsNamed } from '../../../engine/context/late-grains.ts';
import { optsOf } from '../../../engine/sls/variables.ts';
import { defaultArg, delimiterArg, keyArg, lookUpPath, orElse } from '../../../system/lookup.ts';

const omit_opts = arg.flag('Leave out the settings.');
const omit_grains = arg.flag('Leave out the grains.');
const omit_pillar = arg.flag('Leave out the pillar.');
const omit_master = arg.flag("Leave out the pillar's `master` key.");
const omitArgs = { omit_opts, omit_grains, omit_pillar, omit_master };

/** Best first. Lazy, so that a top file which finds its answer in the settings does not depend on the qube. */
function* sourcesOf(context: Context, omit: ArgValues<typeof omitArgs>): Generator<PyDict> {
  if (!omit.omit_opts) yield optsOf(context);
  if (!omit.omit_grains) yield context.grains;
  if (!omit.omit_pillar) yield context.pillar;
  const master = omit.omit_master ? undefined : context.pillar.get('master');
  if (master instanceof PyDict) yield master;
}

export const get = defineFunction({
  effect: 'reads',
  summary: 'A value from the settings, or else the grains, or else the pillar.',
  args: {
    key: keyArg,
    default: defaultArg,
    delimiter: delimiterArg,
    merge: arg.value('Merge the sources instead of taking the first that has the key: `recurse` or `overwrite`.'),
    omit_opts,
    omit_pillar,
    omit_master,
    omit_grains,
  },
  async run({ key, default: fallback, delimiter, merge = null, ...omit }, context) {
    await loadGrainsNamed(context, key);
    const strategy = merge === 'overwrite' ? merge : 'recurse';
    const merged = (): PyDict =>
      [...sourcesOf(context, omit)].reduceRight((under, over) => mergeDicts(under, over, { strategy }), new PyDict());
    for (const source of merge === null ? sourcesOf(context, omit) : [merged()]) {
      const found = lookUpPath(source, key, delimiter);
      if (found !== undefined) return found;
    }
    return orElse(fallback, '');
  },
});

export const option = defineFunction({
  effect: 'reads',
  summary: 'A top-level key from the settings, or else the grains, or else the pillar.',
  args: {
    value: arg.string('The key. A colon in it is no path.').required(),
    default: defaultArg,
    ...omitArgs,
    omit_all: arg.flag('Leave out every source.'),
    wildcard: arg.flag('Take the key as a glob, and give a mapping of all that match.'),
  },
  async run({ value: key, default: fallback, omit_all, wildcard, ...omit }, context) {
    await loadGrains(context, (name) => (wildcard ? fnmatch(name, key) : name === key));
    const sources = omit_all ? [] : sourcesOf(context, omit);
    if (wildcard) {
      const found = new PyDict(
        [...sources].reverse().flatMap((source) => [...source].filter(([name]) => fnmatch(str(name), key))),
      );
      return found.size > 0 ? found : (fallback ?? found);
    }
    for (const source of sources) if (source.has(key)) return source.get(key) ?? null;
    return fallback ?? '';
  },
});

export const items = defineFunction({
  effect: 'reads',
  summary: 'All settings.',
  args: {},
  run: (_args, context) => optsOf(context),
});

export const merge = defineFunction({
  effect: 'reads',
  summary: 'A top-level key from the settings and the pillar: lists are joined, and mappings laid over each other.',
  args: { value: arg.string('The key.').required(), default: defaultArg, omit_opts, omit_master, omit_pillar },
  run({ value: key, default: fallback, ...omit }, context) {
    const sources = [...sourcesOf(context, { ...omit, omit_grains: true })].filter((source) => source.has(key));
    const found = sources.map((source) => source.get(key) ?? null);
    const [best] = found;
    if (Array.isArray(best)) return found.filter((value) => Array.isArray(value)).flat();
    if (best instanceof PyDict)
      return new PyDict(found.reverse().flatMap((value) => (value instanceof PyDict ? [...value] : [])));
    return orElse(best, fallback);
  },
});

export const manageMode = defineFunction({
  effect: 'reads',
  summary: 'A file mode as text of four digits, such as `0644`.',
  args: { mode: arg.string('The mode.') },
  run: ({ mode }) => mode?.replace(/^["'0o]+|["']+$/g, '').padStart(4, '0') ?? null,
});
