import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import type { Context } from '../../engine/context/context.ts';
import { decrypt } from '../../engine/sls/decrypt.ts';
import { traverse } from '../../language/traverse.ts';

/** Decrypts, in place, what lies under the keys that the setting `decrypt_pillar` lists. */
export async function decryptListedKeys(context: Context, pillar: PyDict): Promise<void> {
  const { settings } = context;
  const delimiter = settings.string('decrypt_pillar_delimiter') ?? ':';
  const listed = [settings.get('decrypt_pillar')].flat();
  for (const [path, named] of listed.flatMap((item): Value[][] => (item instanceof PyDict ? [...item] : [[item]]))) {
    const renderer = str(named ?? settings.get('decrypt_pillar_default') ?? 'gpg');
    if (renderer !== 'gpg') {
      const location = settings.values.originOf('decrypt_pillar');
      throw new QctlError(`qctl decrypts the pillar with gpg, and not with ${renderer}`, { location });
    }
    const keys = str(path ?? null).split(delimiter);
    const [holder, value] = [traverse(pillar, keys.slice(0, -1)), traverse(pillar, keys)];
    if (value === undefined) continue;
    const key = holder instanceof PyDict ? holder.keys().find((one) => str(one) === keys.at(-1)) : undefined;
    if (holder instanceof PyDict && key !== undefined)
      holder.set(key, await decrypt(context, value, holder.originOf(key)));
    else await decrypt(context, typeof value === 'string' ? holder! : value);
  }
}
