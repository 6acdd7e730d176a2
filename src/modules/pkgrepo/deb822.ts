import type { AptSource, SourceEntry } from './apt-sources.ts';

/** The options whose field is not simply their name with capitals. */
const FIELDS = new Map(
  Object.entries({ arch: 'Architectures', lang: 'Languages', target: 'Targets', pdiffs: 'PDiffs' }),
);
const SUFFIXES = new Map(Object.entries({ '+': '-Add', '-': '-Remove' }));
/** A stanza stands for every combination of these. */
const PLACES = [
  ['Types', 'type'],
  ['URIs', 'uri'],
  ['Suites', 'dist'],
] as const;
const NO_OPTION = /^(types|uris|suites|components|enabled|description|x-.*)$/i;

type Stanza = readonly string[];

function fieldOf(option: string): string {
  const [, name = '', sign = ''] = /^(.*?)([+-]?)$/.exec(option) ?? [];
  return (FIELDS.get(name) ?? name.replace(/\b[a-z]/g, (letter) => letter.toUpperCase())) + (SUFFIXES.get(sign) ?? '');
}

function optionOf(field: string): string {
  const name = field
    .toLowerCase()
    .replace(/-add$/, '+')
    .replace(/-remove$/, '-');
  return name.replace(/^[a-z]+/, (word) => [...FIELDS].find(([, each]) => each.toLowerCase() === word)?.[0] ?? word);
}

const isComment = (line = ''): boolean => line.startsWith('#');

/** Where a field is. Its value may go on over indented lines, with comments between them. */
function span(stanza: Stanza, field: string): { start: number; end: number } | undefined {
  const start = stanza.findIndex((line) => /^[^:\s]+(?=\s*:)/.exec(line)?.[0].toLowerCase() === field.toLowerCase());
  let end = start + 1;
  for (let at = end; /^[\s#]/.test(stanza[at] ?? ''); at++) if (!isComment(stanza[at])) end = at + 1;
  return start < 0 ? undefined : { start, end };
}

function wordsOf(stanza: Stanza, field: string): string[] {
  const { start, end } = span(stanza, field) ?? { start: 0, end: 0 };
  const lines = stanza.slice(start, end).filter((line) => !isComment(line));
  return (
    lines
      .join(' ')
      .replace(/^[^:]*:/, '')
      .match(/\S+/g) ?? []
  );
}

/** The stanza with a field set, or without it if there are no words. One that says so already is left as written. */
function withField(stanza: Stanza, field: string, words: readonly string[]): Stanza {
  if (wordsOf(stanza, field).join() === words.join()) return stanza;
  const { start, end } = span(stanza, field) ?? { start: stanza.length, end: stanza.length };
  return stanza.toSpliced(start, end - start, ...(words.length > 0 ? [`${field}: ${words.join(' ')}`] : []));
}

const headingOf = (stanza: Stanza): Stanza =>
  stanza.slice(
    0,
    stanza.findIndex((line) => !isComment(line)),
  );

function commonPart(stanza: Stanza): Omit<AptSource, 'type' | 'uri' | 'dist'> {
  const fields = stanza.flatMap((line) => /^\w[^:\s]*/.exec(line)?.[0] ?? []).filter((field) => !NO_OPTION.test(field));
  const options = fields.map((field) => {
    const value = wordsOf(stanza, field).join(',');
    return [optionOf(field), value] as const;
  });
  return {
    disabled: /^(no|false|off|0|without|disable)$/i.test(wordsOf(stanza, 'Enabled').join()),
    options: new Map(options),
    comps: wordsOf(stanza, 'Components'),
    comment: headingOf(stanza)
      .map((line) => line.replace(/^#+/, '').trim())
      .join(' '),
  };
}

/** The stanza of one source. What `like` says beside that stays as it is written. */
export function formatStanza(source: AptSource, like: Stanza = []): Stanza {
  const old = commonPart(like);
  let stanza = PLACES.reduce((lines, [field, key]) => withField(lines, field, [source[key]]), like);
  stanza = withField(stanza, 'Components', source.comps);
  for (const option of new Set([...old.options.keys(), ...source.options.keys()])) {
    const value = source.options.get(option);
    if (value !== old.options.get(option)) stanza = withField(stanza, fieldOf(option), value?.split(',') ?? []);
  }
  if (source.disabled !== old.disabled) stanza = withField(stanza, 'Enabled', source.disabled ? ['no'] : []);
  if (source.comment === old.comment) return stanza;
  return [...(source.comment ? [`# ${source.comment}`] : []), ...stanza.slice(headingOf(stanza).length)];
}

/** The stanzas that say all that this one does, but for one of its sources. */
function without(stanza: Stanza, source: AptSource): Stanza[] {
  let narrowed = stanza;
  return PLACES.flatMap(([field, key]) => {
    const others = wordsOf(stanza, field).filter((word) => word !== source[key]);
    const rest = others.length > 0 ? [withField(narrowed, field, others)] : [];
    narrowed = withField(narrowed, field, [source[key]]);
    return rest;
  });
}

/** The sources of a `.sources` file. Changing one that shares its stanza gives it a stanza of its own. */
export function stanzaEntries(lines: readonly string[]): SourceEntry[] {
  const starts = [...lines.keys()].filter((at) => lines[at]?.trim() && !lines[at - 1]?.trim());
  return starts.flatMap((start) => {
    let end = start;
    while (lines[end]?.trim()) end++;
    const stanza = lines.slice(start, end);
    const [types = [], uris = [], dists = []] = PLACES.map(([field]) => wordsOf(stanza, field));
    const places = types.flatMap((type) => uris.flatMap((uri) => dists.map((dist) => ({ type, uri, dist }))));
    return places.map((place): SourceEntry => {
      const source = { ...commonPart(stanza), ...place };
      const replacedBy = (next: AptSource | undefined): string[] => {
        const stanzas = [...without(stanza, source), ...(next ? [formatStanza(next, stanza)] : [])];
        const written = stanzas.flatMap((each) => ['', ...each]).slice(1);
        return lines.toSpliced(start, end - start + (written.length > 0 ? 0 : 1), ...written);
      };
      return { source, replacedBy };
    });
  });
}
