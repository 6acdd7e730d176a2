import type { Context } from '../../context/context.ts';
import { QctlError } from '../../diagnostics/diagnostic.ts';
import type { Host } from '../../host/host.ts';
import type { Data } from '../../render/python/data.ts';
import { writeConfig } from '../../system/config-file.ts';
import { redact } from '../../system/files/download.ts';
import {
  formatSource,
  overlaps,
  parseSource,
  readSources,
  requireSource,
  SOURCES_LIST,
  type AptSource,
} from '../../system/packages/apt-sources.ts';
import { planKey } from './apt-key.ts';
import { isEnabled, type RepoArgs, type RepoChange } from './args.ts';

const splitCommas = (items: readonly string[]): string[] => items.flatMap((item) => item.match(/[^\s,]+/g) ?? []);

function wantedSource(given: RepoArgs): AptSource {
  const named = requireSource(given.name);
  const options = new Map(named.options);
  if (given.architectures) options.set('arch', splitCommas(given.architectures).join(','));
  if (given.signedby) options.set('signed-by', given.signedby);
  return {
    ...named,
    options,
    disabled: named.disabled || !isEnabled(given),
    dist: given.dist ?? named.dist,
    comps: given.comps ? splitCommas(given.comps) : named.comps,
    comment: given.comments?.join(' ').replace(/\s+/g, ' ').trim() ?? named.comment,
  };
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

export async function planAptSource(context: Context, given: RepoArgs): Promise<RepoChange | undefined> {
  const { host } = context;
  const { file = SOURCES_LIST, clean_file } = given;
  if (!file.startsWith('/')) throw new QctlError(`file '${file}' is not an absolute path`);
  if (clean_file && !given.file) throw new QctlError('clean_file needs file');
  const asked = wantedSource(given);
  const files = (await readSources(host, file)).filter(({ path }) => !clean_file || path === file);
  const matches = files.flatMap(({ path, lines }) =>
    lines.flatMap((line, at) => {
      const source = parseSource(line);
      return source && overlaps(source, asked) ? [{ path, lines, at, source }] : [];
    }),
  );
  const found = matches.find(({ source }) => !source.disabled) ?? matches[0];
  const wanted = { ...asked, comment: asked.comment || (given.comments ? '' : (found?.source.comment ?? '')) };
  const { path, lines } = found ?? files[0] ?? { path: file, lines: [] };
  const stale = !found || meaningOf(found.source) !== meaningOf(wanted);
  const strays = clean_file && lines.filter((line) => line.trim()).length > 1;
  const key = await planKey(context, given, wanted, stale);
  if (!stale && !strays && !key) return undefined;

  const line = formatSource(wanted);
  const apply = async (): Promise<void> => {
    await key?.write();
    if (stale || strays)
      await writeConfig(host, path, clean_file ? [line] : lines.toSpliced(found?.at ?? lines.length, 1, line));
  };
  if (!found) return { changes: { repo: redact(given.name) }, apply };
  return {
    changes: stale ? differences(found.source, wanted) : { key: key?.file, cleaned: strays ? path : undefined },
    apply,
  };
}

/** Takes the named components out of every line that has them, and deletes a drop-in that is left empty. */
export async function planAptRemoval(host: Host, name: string): Promise<(() => Promise<void>) | undefined> {
  const unwanted = requireSource(name);
  const edits = (await readSources(host)).flatMap(({ path, lines }) => {
    const kept = lines.flatMap((line) => {
      const source = parseSource(line);
      if (!source || !overlaps(source, unwanted)) return [line];
      const comps = source.comps.filter((comp) => !unwanted.comps.includes(comp));
      return comps.length > 0 ? [formatSource({ ...source, comps })] : [];
    });
    return kept.join('\n') === lines.join('\n') ? [] : [{ path, kept }];
  });
  if (edits.length === 0) return undefined;
  return async () => {
    for (const { path, kept } of edits) {
      await (path !== SOURCES_LIST && kept.join('').trim() === '' ? host.remove(path) : writeConfig(host, path, kept));
    }
  };
}
