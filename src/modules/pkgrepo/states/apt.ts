import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import type { Data } from '../../../base/python/data.ts';
import { str } from '../../../base/python/repr.ts';
import type { Value } from '../../../base/python/value.ts';
import type { Context } from '../../../engine/context/context.ts';
import type { Host } from '../../../engine/host/host.ts';
import { editConfig } from '../../../system/config-file.ts';
import { redact } from '../../../system/files/download.ts';
import {
  entriesOf,
  formatSource,
  isDeb822,
  overlaps,
  readSources,
  requireSource,
  SOURCES_LIST,
  withSource,
  type AptSource,
  type SourcesFile,
} from '../apt-sources.ts';
import { planKey } from './apt-key.ts';
import { isEnabled, type RepoArgs, type RepoChange } from './args.ts';

const splitCommas = (items: readonly string[]): string[] => items.flatMap((item) => item.match(/[^\s,]+/g) ?? []);

/** Names that Salt takes for parts of an apt source, and that are plain options to dnf. */
export const APT_OTHERS = ['type', 'uri', 'trusted', 'comment'];

function wantedSource(given: RepoArgs, others: ReadonlyMap<string, Value>): AptSource {
  const named = requireSource(given.name);
  const [type, uri, trusted, comment] = APT_OTHERS.map((key) => others.get(key) ?? undefined);
  const options = new Map(named.options);
  if (given.architectures) options.set('arch', splitCommas(given.architectures).join(','));
  if (given.signedby) options.set('signed-by', given.signedby);
  if (trusted !== undefined) options.set('trusted', /^(true|yes|1)$/i.test(str(trusted)) ? 'yes' : 'no');
  const wanted = {
    type: str(type ?? named.type),
    uri: str(uri ?? named.uri),
    options,
    disabled: named.disabled || !isEnabled(given),
    dist: given.dist ?? named.dist,
    comps: given.comps ? splitCommas(given.comps) : named.comps,
    comment: (given.comments?.join(' ') ?? str(comment ?? named.comment)).replace(/\s+/g, ' ').trim(),
  };
  return requireSource(formatSource(wanted));
}

/** What two lines that mean the same have in common. */
const meaningOf = (source: AptSource): string =>
  formatSource({
    ...source,
    options: new Map([...source.options].sort()),
    uri: source.uri.replace(/\/+$/, ''),
    comps: source.comps.toSorted(),
  });

const fieldsOf = (source: AptSource): Record<string, Data> => ({
  comps: source.comps,
  disabled: source.disabled,
  architectures: source.options.get('arch')?.split(',') ?? [],
  signedby: source.options.get('signed-by') ?? '',
  line: redact(formatSource(source)),
});

function differences(old: AptSource, wanted: AptSource): Record<string, Data> {
  const before = fieldsOf(old);
  const changed = Object.entries(fieldsOf(wanted)).filter(
    ([key, now]) => JSON.stringify(now) !== JSON.stringify(before[key]),
  );
  return Object.fromEntries(changed.map(([key, now]) => [key, { old: before[key], new: now }]));
}

/**
 * A stanza in a file that the state does not name, such as Debian's own, is the same repository in another form.
 * It loses none of its components and options, so that its key still signs it.
 */
const addedTo = (old: AptSource, asked: AptSource): AptSource => ({
  ...asked,
  options: new Map([...old.options, ...asked.options]),
  comps: [...new Set([...old.comps, ...asked.comps])],
});

export async function planAptSource(
  context: Context,
  given: RepoArgs,
  others: ReadonlyMap<string, Value>,
): Promise<RepoChange | undefined> {
  const { host } = context;
  const { file = SOURCES_LIST, clean_file } = given;
  if (!file.startsWith('/')) throw new QctlError(`file '${file}' is not an absolute path`);
  if (clean_file && !given.file) throw new QctlError('clean_file needs file');
  const asked = wantedSource(given, others);
  const files = (await readSources(host, file)).filter(({ path }) => !clean_file || path === file);
  const entries = files.flatMap((one) => entriesOf(one).map((entry) => ({ ...entry, path: one.path })));
  const matches = entries.filter(({ source }) => overlaps(source, asked));
  const found = matches.find(({ source }) => !source.disabled) ?? matches[0];
  const wanted = {
    ...(found && found.path !== file && isDeb822(found.path) ? addedTo(found.source, asked) : asked),
    comment: asked.comment || (given.comments ? '' : (found?.source.comment ?? '')),
  };
  const lines = files[0]?.lines ?? [];
  const stale = !found || meaningOf(found.source) !== meaningOf(wanted);
  const strays = clean_file && (isDeb822(file) ? entries : lines.filter((line) => line.trim())).length > 1;
  const key = await planKey(context, given, { ...wanted, options: asked.options }, stale);
  if (!stale && !strays && !key) return undefined;

  const edited =
    (!clean_file && found?.replacedBy(wanted)) || withSource({ path: file, lines: clean_file ? [] : lines }, wanted);
  const apply = async (): Promise<void> => {
    await key?.write();
    const path = found?.path ?? file;
    if (stale || strays) await editConfig(host, path, files.find((one) => one.path === path)?.lines ?? [], edited);
  };
  if (!found) return { changes: { repo: redact(given.name) }, apply };
  return {
    changes: stale ? differences(found.source, wanted) : { key: key?.file, cleaned: strays ? file : undefined },
    apply,
  };
}

function without(file: SourcesFile, unwanted: AptSource): SourcesFile {
  const entry = entriesOf(file).find(({ source }) => overlaps(source, unwanted));
  if (!entry) return file;
  const comps = entry.source.comps.filter((comp) => !unwanted.comps.includes(comp));
  const lines = entry.replacedBy(comps.length > 0 ? { ...entry.source, comps } : undefined);
  return without({ ...file, lines }, unwanted);
}

/** Takes the named components out of every source that has them, and deletes a drop-in that is left empty. */
export async function planAptRemoval(host: Host, name: string): Promise<(() => Promise<void>) | undefined> {
  const [unwanted, files] = [requireSource(name), await readSources(host)];
  const edits = files.map((old) => [old, without(old, unwanted)] as const).filter(([old, now]) => old !== now);
  if (edits.length === 0) return undefined;
  return async () => {
    for (const [old, { path, lines }] of edits) {
      await (path !== SOURCES_LIST && lines.join('').trim() === ''
        ? host.remove(path)
        : editConfig(host, path, old.lines, lines));
    }
  };
}
