import { arg } from '../../context/arg.ts';
import type { Context } from '../../context/context.ts';
import { defineFunction } from '../../context/define-function.ts';
import { PyDict } from '../../render/python/dict.ts';
import { loadJson } from '../../render/python/json.ts';
import { traverse } from '../../render/python/traverse.ts';
import type { Value } from '../../render/python/value.ts';
import { loadYaml } from '../../render/yaml/load.ts';
import { readSource } from '../../sls/source.ts';

async function defaultsOf(context: Context, formula: string): Promise<Value> {
  for (const saltenv of new Set(['base', context.saltenv])) {
    for (const [extension, load] of Object.entries({ yaml: loadYaml, json: loadJson })) {
      const file = await context.files.find(saltenv, `${formula}/defaults.${extension}`);
      if (file) return load(await readSource(context, file)) ?? new PyDict();
    }
  }
  return null;
}

export const get = defineFunction({
  effect: 'reads',
  summary: "Read a value from a formula's defaults.yaml or defaults.json.",
  details: "The file is looked for in `base`, then in the run's own environment.",
  args: {
    key: arg.string("The formula's folder, then the keys, as in mail:smtp:port.").required(),
    default: arg.value('The result where there is no such key.').default(''),
  },
  async run({ key, default: fallback }, context) {
    const [formula = '', ...keys] = key.split(':');
    const defaults = await defaultsOf(context, formula);
    const found = keys.join(':') ? traverse(defaults, keys.join(':')) : defaults;
    return found === undefined ? fallback : found;
  },
});
