import { QctlError, type SourceLocation } from '../../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../../base/diagnostics/near-name.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { itemOrigins } from '../../../base/python/origin.ts';
import { repr, str } from '../../../base/python/repr.ts';
import type { Value } from '../../../base/python/value.ts';
import { Settings } from '../../../base/settings/settings.ts';
import type { Site } from '../../../engine/context/site.ts';
import type { Warn } from '../../settings/read-files.ts';
import { GitBackend } from './backend.ts';
import { RefChooser } from './ref-chooser.ts';
import { Repository } from './repository.ts';

/** Each is also a setting for all remotes, with `gitfs_` before it. */
const SHARED = [
  'base',
  'root',
  'mountpoint',
  'fallback',
  'ref_types',
  'disable_saltenv_mapping',
  'saltenv_whitelist',
  'saltenv_blacklist',
];
const OLD_NAMES: Readonly<Record<string, string>> = {
  env_whitelist: 'saltenv_whitelist',
  env_blacklist: 'saltenv_blacklist',
};
/** These say how to fetch, and a local repository is not fetched. */
const FOR_FETCHING = 'name user password pubkey privkey passphrase insecure_auth ssl_verify refspecs update_interval';
const KNOWN = [...SHARED, 'saltenv', 'all_saltenvs', ...FOR_FETCHING.split(' ')];

/** Salt writes these options as a list of mappings with one key each. */
function joinOptions(written: Value, location: SourceLocation | undefined): PyDict {
  const options = new PyDict();
  for (const item of [written ?? []].flat()) {
    if (!(item instanceof PyDict)) {
      throw new QctlError(`a gitfs option must be written as '- name: value', not ${repr(item)}`, { location });
    }
    for (const [key, value] of item) options.set(OLD_NAMES[str(key)] ?? str(key), value, item.originOf(key));
  }
  return options;
}

/** The `ref`, `root` and `mountpoint` of single environments. A later list wins, option by option. */
function environmentOptions(lists: readonly Value[], location: SourceLocation | undefined): Map<string, Settings> {
  const environments = new Map<string, Settings>();
  for (const [saltenv, written] of lists.flatMap((list) => [...joinOptions(list, location)])) {
    const earlier = environments.get(str(saltenv))?.values ?? [];
    environments.set(str(saltenv), new Settings(new PyDict([...earlier, ...joinOptions(written, location)])));
  }
  return environments;
}

function splitRemote(remote: Value, location: SourceLocation | undefined): [url: string, options: PyDict] {
  if (typeof remote === 'string') return [remote, new PyDict()];
  const [first, second] = remote instanceof PyDict ? remote : [];
  if (first && !second) return [str(first[0]), joinOptions(first[1], location)];
  const hint = "Write '- file:///srv/repo', or '- file:///srv/repo:' with a list of options indented below it.";
  throw new QctlError('this entry of gitfs_remotes is not an address', { location, hint });
}

/** One backend for each entry of `gitfs_remotes`. */
export function openRemotes(site: Site, settings: Settings, warn: Warn): GitBackend[] {
  const written = settings.get('gitfs_remotes') ?? [];
  const remotes = Array.isArray(written) ? written : [written];
  return remotes.map((remote, index) => {
    const location = itemOrigins.get(remotes)?.[index] ?? settings.values.originOf('gitfs_remotes');
    const [url, options] = splitRemote(remote, location);
    for (const key of options.keys().map(str)) {
      if (KNOWN.includes(key)) continue;
      warn({
        message: `a git remote has no option '${key}'`,
        location: options.originOf(key),
        hint: didYouMean(key, KNOWN),
      });
    }
    for (const key of SHARED) {
      if (!options.has(key)) options.set(key, settings.get(`gitfs_${key}`), settings.values.originOf(`gitfs_${key}`));
    }
    const environments = environmentOptions([settings.get('gitfs_saltenv'), options.get('saltenv') ?? null], location);
    return new GitBackend(new Repository(site, url, location), new RefChooser(new Settings(options), environments));
  });
}
