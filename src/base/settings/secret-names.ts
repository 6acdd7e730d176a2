import { fnmatch } from '../python/fnmatch.ts';

/** The default of `qctl_secrets`. */
export const SECRET_NAMES =
  'password passwd passphrase secret token psk preshared_key api_key apikey private_key privatekey'
    .split(' ')
    .map((name) => `*${name}*`);

/** The last word of a key such as `token_user` or `password_min_length`, or the first of `max_tokens`. */
const DESCRIBING = new RegExp(
  `^(max|min|num|use)_|_(${`user username owner group name dir directory folder file filename path mode length len size
  bits count type format algorithm method backend command cmd host port endpoint ttl timeout lifetime expiry age days
  policy prompt authentication enabled required`.replace(/\s+/g, '|')})s?$`,
);

const SWITCH = /^(yes|no|true|false|on|off|none|null|enabled?|disabled?|0|1)$/i;
const PRIVATE_KEY = /-----BEGIN [A-Z0-9 ]*PRIVATE KEY( BLOCK)?-----/;

/** `PrivateKey` and `private-key` are `private_key`. */
const snakeCase = (key: string): string => key.replace(/(?<=[a-z\d])(?=[A-Z])|[-. ]/g, '_').toLowerCase();

export const isSwitch = (text: string): boolean => SWITCH.test(text);
export const hasPrivateKey = (text: string): boolean => PRIVATE_KEY.test(text);

export type Role = 'secret' | 'description' | undefined;

/** What the globs of `qctl_secrets` say of a key: its value is a secret, or only describes one, or neither. */
export function roleOf(key: string, globs: readonly string[]): Role {
  const matches = (name: string): boolean => globs.some((glob) => fnmatch(name, glob));
  const name = snakeCase(key);
  if (key === 'qctl_secrets' || !(matches(name) || matches(key.toLowerCase()))) return undefined;
  // A glob that asks for the describing word itself, such as `*_user`, is taken at its word.
  return DESCRIBING.test(name) && matches(name.replace(DESCRIBING, '')) ? 'description' : 'secret';
}

/** The values under secret keys in YAML that may not parse: the rest of the line, and the lines indented below it. */
export function secretLines(text: string, isSecret: (key: string) => boolean): string[] {
  const found: string[] = [];
  let depth = Infinity;
  for (const line of text.split('\n')) {
    const indent = line.search(/\S/);
    if (indent < 0) continue;
    if (indent > depth) {
      found.push(line);
      continue;
    }
    const key = [...line.matchAll(/(?<![\w.-])([\w.-]+)["']?\s*[:=]/g)].find(([, name]) => isSecret(name!));
    depth = key ? indent : Infinity;
    if (key) found.push(line.slice(key.index + key[0].length));
  }
  return found;
}
