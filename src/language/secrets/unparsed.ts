import { PyDict } from '../../base/python/dict.ts';
import { SECRET_NAMES } from '../../base/settings/secret-names.ts';
import { Secrets } from './secrets.ts';

/** The error of a file that does not parse, without what it quotes from under the keys that match `globs`. */
export function concealUnparsed<T>(error: T, text: string, globs: readonly string[] = SECRET_NAMES): T {
  const secrets = new Secrets({ values: new PyDict(), strings: () => globs });
  secrets.learnUnparsed(text);
  return secrets.conceal(text, error);
}
