import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import type { Data } from '../../../base/python/data.ts';
import { str } from '../../../base/python/repr.ts';
import type { Value } from '../../../base/python/value.ts';
import type { Host } from '../../../engine/host/host.ts';
import { editConfig, readLines } from '../../../system/config-file.ts';
import { redact } from '../../../system/files/download.ts';
import { findRepo, isHeading, optionOf, REPOS_FOLDER, withOption } from '../yum-repos.ts';
import { isEnabled, type RepoArgs, type RepoChange } from './args.ts';

const ADDRESSES = ['baseurl', 'mirrorlist', 'metalink'] as const;

/** Nothing for a key that is to go. */
function optionText(value: Value): string | undefined {
  if (typeof value === 'boolean') return value ? '1' : '0';
  return value === null
    ? undefined
    : (Array.isArray(value) ? value.map(str).join(' ') : str(value)).trim() || undefined;
}

const meaningOf = (text: string | undefined): string | undefined =>
  text
    ?.replace(/^(true|yes|on)$/i, '1')
    .replace(/^(false|no|off)$/i, '0')
    .replace(/\s+/g, ' ');

function wantedOptions(given: RepoArgs, others: ReadonlyMap<string, Value>): Map<string, string | undefined> {
  const options = new Map<string, string | undefined>();
  if (given.humanname) options.set('name', given.humanname);
  if (given.baseurl && given.mirrorlist) throw new QctlError("Only one of 'mirrorlist' and 'baseurl' can be specified");
  // dnf would go on using an address of another kind that was left behind.
  if (ADDRESSES.some((key) => given[key]))
    for (const key of ADDRESSES) options.set(key, optionText(given[key] ?? null));
  for (const [key, value] of others) {
    if (!/^\w[\w.-]*$/.test(key)) throw new QctlError(`'${key}' is not the name of a repository option`);
    options.set(key, optionText(value));
  }
  return options.set('enabled', optionText(isEnabled(given)));
}

export async function planYumRepo(
  host: Host,
  given: RepoArgs,
  others: ReadonlyMap<string, Value>,
): Promise<RepoChange | undefined> {
  const { name } = given;
  if (!/^[\w.:-]+$/.test(name)) throw new QctlError(`'${name}' is not a valid repository id`);
  const found = await findRepo(host, name);
  if (!found && !ADDRESSES.some((key) => given[key])) {
    throw new QctlError(`there is no repository '${name}'`, {
      hint: 'To make it, give baseurl, mirrorlist or metalink.',
    });
  }
  let lines = found?.lines ?? [`[${name}]`, `name=${name}`];
  const changes: Record<string, Data> = {};
  for (const [key, value] of wantedOptions(given, others)) {
    const old = optionOf(lines, key);
    if (meaningOf(old ?? (found && key === 'enabled' ? '1' : undefined)) === meaningOf(value)) continue;
    lines = withOption(lines, key, value);
    const shown = (text?: string): Data =>
      text === undefined ? null : key.endsWith('password') ? '<redacted>' : redact(text);
    changes[key] = { old: shown(old), new: shown(value) };
  }
  const comments = given.comments
    ?.flatMap((text) => text.trim().split('\n'))
    .map((text) => text.replace(/^#?\s*/, '# '));
  const oldComments = lines.filter((line) => line.startsWith('#'));
  if (comments && comments.join() !== oldComments.join()) {
    const [heading = '', ...rest] = lines.filter((line) => !line.startsWith('#'));
    lines = [heading, ...comments, ...rest];
    changes.comments = { old: oldComments, new: comments };
  }
  if (found && Object.keys(changes).length === 0) return undefined;

  const path = found?.path ?? `${REPOS_FOLDER}/${name}.repo`;
  const { before, after } = found ?? { before: await readLines(host, path), after: [] };
  return {
    changes: found ? changes : { repo: name },
    apply: () =>
      editConfig(host, path, [...before, ...(found?.lines ?? []), ...after], [...before, ...lines, ...after]),
  };
}

export async function planYumRemoval(host: Host, name: string): Promise<(() => Promise<void>) | undefined> {
  const found = await findRepo(host, name);
  if (!found) return undefined;
  const all = [...found.before, ...found.lines, ...found.after];
  const kept = [...found.before, ...found.after];
  return () => (kept.some(isHeading) ? editConfig(host, found.path, all, kept) : host.remove(found.path));
}
