import { digest } from '../../../base/python/hashlib.ts';
import { arg } from '../../../engine/context/arg.ts';
import { atName, defineState } from '../../../engine/context/define-state.ts';
import { change, failed, type Outcome } from '../../../engine/context/plan.ts';
import { traverse } from '../../../language/traverse.ts';
import { absolutePath } from '../../../system/files/paths.ts';
import { memoryPayload, type Payload } from '../../../system/files/payload.ts';
import { planFile } from '../../../system/files/plan-file.ts';
import { HASH_ALGORITHMS } from '../../../system/files/source-hash.ts';

export const decode = defineState({
  summary: 'Keep a file whose bytes are given in base64.',
  args: {
    encoded_data: arg.string('The encoded contents.'),
    contents_pillar: arg.string('Take the encoded contents from this pillar key.'),
    encoding_type: arg.choice(['base64'], 'The encoding.').default('base64'),
    checksum: arg.choice(HASH_ALGORITHMS, 'The digest by which a change is reported.').default('md5'),
  },
  strictArgs: true,
  place: atName,
  async plan({ encoded_data, contents_pillar, checksum, ...args }, context) {
    const { host } = context;
    if (!encoded_data === !contents_pillar) return failed("Give either 'encoded_data' or 'contents_pillar'");
    const encoded = contents_pillar ? traverse(context.pillar, contents_pillar) : encoded_data;
    if (typeof encoded !== 'string') return failed(`Pillar ${contents_pillar} does not exist, or is not text`);
    if (!/^[A-Za-z0-9+/]*={0,2}$/.test(encoded.replace(/\s/g, ''))) return failed('The data is not base64');

    const [name, bytes] = [await absolutePath(host, args.name), Buffer.from(encoded, 'base64')];
    const open = (): Promise<Payload> => Promise.resolve(memoryPayload(host, name, bytes));
    const plan = await planFile(context, {
      name,
      open,
      permissions: {},
      options: { show_changes: false },
    });
    if (plan.kind !== 'change') return plan;
    const old = (await host.stat(name, { follow: true })) ? await host.hash(name, checksum) : null;
    const changes = { old, new: (await digest(checksum, bytes)).toString('hex') };
    context.secrets.derive(encoded, [bytes, changes.new]);
    const apply = async (): Promise<Outcome> => {
      const outcome = await plan.apply();
      return outcome?.failed ? outcome : { changes };
    };
    return { ...change(old === null ? {} : changes, apply, plan.comments), files: plan.files };
  },
});
