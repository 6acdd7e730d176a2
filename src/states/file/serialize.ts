import { arg } from '../../context/arg.ts';
import { caselessChoice } from '../../context/caseless-choice.ts';
import { defineState } from '../../context/define-state.ts';
import { failed, type Plan } from '../../context/plan.ts';
import { merge } from '../../render/merge.ts';
import { equals, truthy } from '../../render/python/compare.ts';
import { toDict } from '../../render/python/data.ts';
import { PyDict } from '../../render/python/dict.ts';
import { traverse } from '../../render/python/traverse.ts';
import { sourceOf } from '../../render/source.ts';
import { backupArg } from '../../system/files/backup.ts';
import { HIDDEN_DIFF } from '../../system/files/describe-change.ts';
import { encodeAs, encodingArgs } from '../../system/files/encoding.ts';
import { absolutePath } from '../../system/files/paths.ts';
import { memoryPayload } from '../../system/files/payload.ts';
import { modeArg, ownerArgs, resolveOwner } from '../../system/files/permissions.ts';
import { showChangesArg } from '../../system/files/plan-edit.ts';
import { planFile } from '../../system/files/plan-file.ts';
import { SERIALIZER_NAMES, serializerOptions, SERIALIZERS } from '../../system/files/serializers.ts';
import { readTextFile } from '../../system/files/text-file.ts';

/** The keys that a merge set, each with its old and new value. */
function mergeDiff(before: PyDict, after: PyDict): PyDict {
  const diff = new PyDict();
  for (const [key, value] of after) {
    const old = before.has(key) ? (before.get(key) ?? null) : '<_null_>';
    if (equals(old, value)) continue;
    diff.set(
      key,
      old instanceof PyDict && value instanceof PyDict ? mergeDiff(old, value) : toDict({ new: value, old }),
    );
  }
  return diff;
}

function withDiff(plan: Plan, diff: PyDict | string): Plan {
  return plan.kind === 'change' ? { ...plan, changes: toDict(plan.changes).set('diff', diff) } : plan;
}

export const serialize = defineState({
  summary: 'Keep a file that holds data as YAML, JSON, TOML, INI or Python.',
  args: {
    dataset: arg.value('The data.'),
    dataset_pillar: arg.string('Take the data from this pillar key.'),
    serializer: caselessChoice(SERIALIZER_NAMES, 'The format.').default('yaml').alias('formatter'),
    serializer_opts: arg.value("Options of Python's serializer, such as `indent`.").default(null),
    deserializer_opts: arg.unsupported('The file is read with the default options.', []),
    merge_if_exists: arg.flag('Merge the data into what the file holds. Only for YAML and JSON.'),
    ...ownerArgs,
    mode: modeArg("The file's permissions."),
    makedirs: arg.flag('Make missing parent folders.'),
    create: arg.flag('Make the file if it is missing.', true),
    show_changes: showChangesArg,
    backup: backupArg,
    ...encodingArgs,
  },
  async plan(args, context) {
    const { host } = context;
    const { dataset_pillar } = args;
    if (dataset_pillar && truthy(args.dataset))
      return failed("Only one of 'dataset' and 'dataset_pillar' is permitted");
    const dataset = dataset_pillar ? traverse(context.pillar, dataset_pillar) : args.dataset;
    if (dataset === undefined || dataset === null) {
      return failed(
        dataset_pillar
          ? `Pillar ${dataset_pillar} does not exist`
          : "Neither 'dataset' nor 'dataset_pillar' was defined",
      );
    }
    const name = await absolutePath(host, args.name);
    const serializer = SERIALIZERS[args.serializer];
    if (args.merge_if_exists && !serializer.load)
      return failed(`merge_if_exists is not supported for ${args.serializer}`);
    const existing =
      args.merge_if_exists && serializer.load
        ? serializer.load(sourceOf((await readTextFile(host, name)).text, name))
        : null;
    const wanted = { options: args, name, permissions: { ...(await resolveOwner(context, args)), mode: args.mode } };
    const planWriting = async (data: typeof dataset): Promise<Plan> => {
      const text = serializer.dump(
        data,
        serializerOptions(serializer.defaults(Boolean(args.encoding)), args.serializer_opts),
      );
      const payload = memoryPayload(host, name, await encodeAs(text, args.encoding, args.encoding_errors));
      return planFile(context, { ...wanted, open: () => Promise.resolve(payload) });
    };
    if (existing === null) return planWriting(dataset);
    if (!(existing instanceof PyDict && dataset instanceof PyDict))
      return failed(`merge_if_exists needs a mapping, both in ${name} and as the dataset`);
    const merged = merge(existing, dataset, { strategy: 'recurse' });
    if (equals(existing, merged)) return planFile(context, wanted);
    return withDiff(await planWriting(merged), args.show_changes ? mergeDiff(existing, merged) : HIDDEN_DIFF);
  },
});
