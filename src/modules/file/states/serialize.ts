import { isUtf8 } from 'node:buffer';
import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { decode } from '../../../base/python/codecs.ts';
import { equals, truthy } from '../../../base/python/compare.ts';
import { toDict } from '../../../base/python/data.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { sourceOf } from '../../../base/source.ts';
import { arg } from '../../../engine/context/arg.ts';
import { caselessChoice } from '../../../engine/context/caseless-choice.ts';
import { atName, defineState } from '../../../engine/context/define-state.ts';
import { failed, type Outcome, type Plan } from '../../../engine/context/plan.ts';
import type { Host } from '../../../engine/host/host.ts';
import { traverse } from '../../../language/traverse.ts';
import { backupArg } from '../../../system/files/backup.ts';
import { describeChange, HIDDEN_DIFF } from '../../../system/files/describe-change.ts';
import { absolutePath, followLinks } from '../../../system/files/paths.ts';
import { assertFitsInMemory, memoryPayload, type Payload } from '../../../system/files/payload.ts';
import { attributesOf, modeArg, ownerArgs, resolveOwner } from '../../../system/files/permissions.ts';
import { showChangesArg } from '../../../system/files/plan-edit.ts';
import { planFile } from '../../../system/files/plan-file.ts';
import { readTextFile } from '../../../system/files/text-file.ts';
import { encodeAs, encodingArgs } from '../encoding.ts';
import { SERIALIZER_NAMES, serializerOptions, SERIALIZERS } from '../serializers.ts';
import { checkArgs, CheckError, runCheckCommand } from './check-command.ts';

/** The part of the dataset that the file lacks, and each key of that with its old and new value. */
function differences(before: PyDict, dataset: PyDict): { patch: PyDict; diff: PyDict } {
  const [patch, diff] = [new PyDict(), new PyDict()];
  for (const [key, value] of dataset) {
    const old = before.get(key);
    const inner = old instanceof PyDict && value instanceof PyDict ? differences(old, value) : undefined;
    if (inner ? inner.patch.size === 0 : old !== undefined && equals(old, value)) continue;
    patch.set(key, inner?.patch ?? value);
    diff.set(key, inner?.diff ?? toDict({ new: value, old: old === undefined ? '<_null_>' : old }));
  }
  return { patch, diff };
}

function withDiff(plan: Plan, diff: PyDict | string): Plan {
  return plan.kind === 'change' ? { ...plan, changes: toDict(plan.changes).set('diff', diff) } : plan;
}

/** Salt reports the change that `check_cmd` refused. */
function showingRefusal(plan: Plan, diffOfNewFile: string): Plan {
  if (plan.kind !== 'change') return plan;
  const planned = toDict(plan.changes);
  const refused = (error: unknown): Outcome => {
    if (!(error instanceof CheckError)) throw error;
    return failed(error.message, planned.has('newfile') ? { diff: diffOfNewFile } : planned);
  };
  return { ...plan, apply: () => Promise.resolve(plan.apply()).catch(refused) };
}

/** The text of the file, and how to write one like it. */
async function readExisting(
  host: Host,
  name: string,
  { encoding, encoding_errors }: { encoding?: string; encoding_errors: string },
): Promise<{ bytes: Buffer | null; text: string; encode: (text: string) => Buffer | Promise<Buffer> }> {
  if (encoding === undefined) {
    const file = await readTextFile(host, name);
    if (!isUtf8(file.bytes)) throw new QctlError(`${name} is not UTF-8`, { hint: 'Give its encoding in `encoding`.' });
    return { bytes: file.found ? file.bytes : null, text: file.text, encode: (text) => file.encode(text) };
  }
  const { file, found } = await followLinks(host, name);
  assertFitsInMemory(name, found?.size ?? 0);
  const bytes = found ? await host.read(file) : null;
  const text = bytes ? await decode(bytes, encoding) : '';
  return { bytes, text, encode: (text) => encodeAs(text, encoding, encoding_errors) };
}

export const serialize = defineState({
  summary: 'Keep a file that holds data as YAML, JSON, TOML, INI, Python or KEY=VALUE lines.',
  args: {
    dataset: arg.value('The data.'),
    dataset_pillar: arg.string('Take the data from this pillar key.'),
    serializer: caselessChoice(SERIALIZER_NAMES, 'The format.').default('yaml').alias('formatter'),
    serializer_opts: arg.value("Options of Python's serializer, such as `indent`.").default(null),
    deserializer_opts: arg
      .value("Options of Python's reader, such as `strict`.")
      .default(null)
      .needs('merge_if_exists'),
    merge_if_exists: arg.flag(
      'Merge the data into the file, whose other keys keep their meaning. Not for TOML or Python.',
    ),
    ...ownerArgs,
    mode: modeArg("The file's permissions."),
    makedirs: arg.flag('Make missing parent folders.'),
    create: arg.flag('Make the file if it is missing.', true),
    show_changes: showChangesArg,
    backup: backupArg,
    ...encodingArgs,
    ...checkArgs,
  },
  place: atName,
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
    const options = serializerOptions(serializer.defaults(Boolean(args.encoding)), args.serializer_opts);
    const permissions = { ...(await resolveOwner(context, args)), mode: args.mode };
    const file = args.merge_if_exists ? await readExisting(host, name, args) : undefined;
    const wanted = { options: args, name, permissions, basedOn: file?.bytes };
    const planWriting = async (bytes: Buffer): Promise<Plan> => {
      context.secrets.derive(dataset, bytes, file?.text);
      const open = (): Promise<Payload> => Promise.resolve(memoryPayload(host, name, bytes));
      if (!args.check_cmd) return planFile(context, { ...wanted, open });
      const vet = (payload: Payload): Promise<void> => runCheckCommand(host, args, payload, attributesOf(permissions));
      const diff = args.show_changes ? describeChange(Buffer.alloc(0), bytes) : HIDDEN_DIFF;
      return showingRefusal(await planFile(context, { ...wanted, open, vet }), diff);
    };

    if (!file?.text.trim())
      return planWriting(await encodeAs(serializer.dump(dataset, options), args.encoding, args.encoding_errors));
    if (!serializer.open) return failed(`merge_if_exists is not supported for ${args.serializer}`);
    const existing = await serializer.open(sourceOf(file.text, name), args.deserializer_opts);
    const before = existing.data ?? new PyDict();
    if (!(before instanceof PyDict && dataset instanceof PyDict))
      return failed(`merge_if_exists needs a mapping, both in ${name} and as the dataset`);
    const { patch, diff } = differences(before, (existing.asStored?.(dataset) ?? dataset) as PyDict);
    if (patch.size === 0) return planFile(context, wanted);
    const plan = await planWriting(await file.encode(existing.textWith(patch, options)));
    return withDiff(plan, args.show_changes ? diff : HIDDEN_DIFF);
  },
});
