import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { arg } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { gnupgHome, keyringArgs, type KeyringChoice } from '../keyring.ts';
import { bareId } from '../keys.ts';

export const whichKeysArgs = { keys: arg.strings('Key IDs or fingerprints, in place of `name`.'), ...keyringArgs };

export function namedIds({ name, keys }: { name: string; keys?: string[] }): string[] {
  const ids = keys?.length ? keys : [name];
  const wrong = ids.find((id) => !/^([\dA-F]{8})+$/.test(bareId(id)));
  if (wrong === undefined) return ids;
  throw new QctlError(`'${wrong}' is not a key ID or a fingerprint`, {
    hint: 'Give it in hex, as `name` or in `keys`. Put one that has only digits in quotes.',
  });
}

export const keyringPlace = (choice: KeyringChoice, context: Context): string =>
  choice.keyring?.match(/^[/~].*/)?.[0] ?? gnupgHome(choice, context);
