import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { shellSplit } from '../../base/python/shlex.ts';
import type { Archive } from './members.ts';

/** What the `options` meant for tar or unzip ask for. */
export interface ExtractOptions {
  strip: number;
  readonly exclude: string[];
  /** Only these members and what lies below them; all, if empty. */
  readonly only: string[];
  sameOwner: boolean;
  samePermissions: boolean;
}

// The compression is told from the bytes, and files are always replaced.
const IMPLIED = {
  tar: /^(-?[xfvzjJap]+|--(extract|verbose|gzip|gunzip|bzip2|xz|lzma|zstd|auto-compress|overwrite|wildcards|same-owner|(same|preserve)-permissions))$/,
  zip: /^-[oqv]+$/,
};

export function parseOptions(text: string, format: Archive['format']): ExtractOptions {
  const options: ExtractOptions = { strip: 0, exclude: [], only: [], sameOwner: true, samePermissions: true };
  const words = shellSplit(text);
  for (let word; (word = words.shift()) !== undefined;) {
    if (IMPLIED[format].test(word)) continue;
    const [, flag, attached] = /^([^=]*)(?:=(.*))?$/s.exec(format === 'tar' ? word : '') ?? [];
    if (flag === '--strip' || flag === '--strip-components') options.strip = Number(attached ?? words.shift());
    else if (flag === '--exclude') options.exclude.push(attached ?? words.shift() ?? '');
    else if (flag === '--no-same-owner') options.sameOwner = false;
    else if (flag === '--no-same-permissions') options.samePermissions = false;
    else if (!word.startsWith('-')) options.only.push(word);
    else {
      const hint =
        'For tar, it knows --strip-components, --exclude, --no-same-owner, --no-same-permissions and names of members.';
      throw new QctlError(`the ${format} option '${word}' is not supported by qctl`, { hint });
    }
  }
  if (!Number.isInteger(options.strip) || options.strip < 0)
    throw new QctlError('--strip-components needs a whole number');
  return options;
}
