import { PyDict } from '../../../base/python/dict.ts';
import { loadJson } from '../../../base/python/json.ts';
import type { Value } from '../../../base/python/value.ts';
import { arg } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import { readSource } from '../../../engine/sls/source.ts';
import { traverse } from '../../../language/traverse.ts';
import { loadYaml } from '../../../language/yaml/load.ts';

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
