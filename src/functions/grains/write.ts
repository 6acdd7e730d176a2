import { CONFIG_DIR } from '../../config/load.ts';
import { parseMapping } from '../../config/read-files.ts';
import { arg } from '../../context/arg.ts';
import type { Context } from '../../context/context.ts';
import { defineFunction } from '../../context/define-function.ts';
import { QctlError } from '../../diagnostics/diagnostic.ts';
import { equals } from '../../render/python/compare.ts';
import { PyDict } from '../../render/python/dict.ts';
import { typeName } from '../../render/python/repr.ts';
import type { Value } from '../../render/python/value.ts';
import { dumpYaml } from '../../render/yaml/dump.ts';
import { makeFolders } from '../../system/files/paths.ts';

const key = arg.string('The name of the grain.').required();
const val = arg.value('The value.').required();
const destructive = arg.flag('Remove a grain whose value is None, instead of storing None.');
const refresh_pillar = arg.flag('No effect: every run renders the pillar anew.', true);

/** Changes this run's grains, and the target's grains file for later runs. */
async function store({ host, settings, grains, dom0 }: Context, changes: PyDict, removeNone = false): Promise<PyDict> {
  const folder = (dom0 && settings.string('config_dir')) ?? CONFIG_DIR;
  const file = `${folder}/grains`;
  const stored = (await host.stat(file, { follow: true })) ? parseMapping(await host.read(file), file) : new PyDict();
  for (const dict of [stored, grains]) {
    for (const [name, value] of changes) {
      if (value === null && removeNone) dict.delete(name);
      else dict.set(name, value);
    }
  }
  await makeFolders(host, folder);
  await host.write(await host.realpath(file), Buffer.from(dumpYaml(stored, { flow: false })));
  return changes;
}

function listGrain({ grains }: Context, name: string, convert = false): Value[] {
  const value = grains.get(name) ?? [];
  if (Array.isArray(value)) return value;
  if (convert) return [value];
  throw new QctlError(`the grain '${name}' is a ${typeName(value)}, not a list`);
}

export const setval = defineFunction({
  summary: "Set a grain in the target's grains file.",
  args: { key, val, destructive, refresh_pillar },
  run: ({ key, val, destructive }, context) => store(context, new PyDict([[key, val]]), destructive),
});

export const setvals = defineFunction({
  summary: "Set several grains in the target's grains file.",
  args: { grains: arg.dict('The grains and their values.').required(), destructive, refresh_pillar },
  run: ({ grains, destructive }, context) => store(context, grains, destructive),
});

export const delkey = defineFunction({
  summary: "Remove a grain from the target's grains file.",
  args: { key, force: arg.flag('No effect: a list or a mapping is removed too.') },
  run: ({ key }, context) => store(context, new PyDict([[key, null]]), true),
});

export const delval = defineFunction({
  summary: "Set a grain to None in the target's grains file.",
  args: { key, destructive },
  run: ({ key, destructive }, context) => store(context, new PyDict([[key, null]]), destructive),
});

export const append = defineFunction({
  summary: "Add to a list in the target's grains file.",
  args: { key, val, convert: arg.flag('Turn a single value that is there into a list first.') },
  run({ key, val, convert }, context) {
    const list = listGrain(context, key, convert);
    const added = [val].flat().filter((item) => !list.some((other) => equals(item, other)));
    return store(context, new PyDict([[key, [...list, ...added]]]));
  },
});

export const remove = defineFunction({
  summary: "Remove an item from a list in the target's grains file.",
  args: { key, val },
  run: ({ key, val }, context) =>
    store(context, new PyDict([[key, listGrain(context, key).filter((item) => !equals(item, val))]])),
});
