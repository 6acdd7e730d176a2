import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { truthy } from '../../base/python/compare.ts';
import { PyDict } from '../../base/python/dict.ts';
import { sequenceItems } from '../../base/python/iterate.ts';
import { brief, str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import type { Source } from '../../base/source.ts';
import { linesOf } from '../../system/files/lines.ts';

/** The options of Python's ConfigParser that bear on reading. */
export const CONFIG_PARSER_DEFAULTS = {
  delimiters: ['=', ':'],
  comment_prefixes: ['#', ';'],
  inline_comment_prefixes: null,
  allow_no_value: false,
  strict: true,
  interpolation: null,
};

/** Python takes a string for the list of its characters. */
const textsOf = (value: Value = null): string[] =>
  typeof value === 'string' ? Array.from(value) : (sequenceItems(value) ?? []).map(str);

/** Where the first of the marks stands, and which it is. */
function firstOf(text: string, marks: readonly string[]): { at: number; mark: string } | undefined {
  const found = marks.map((mark) => ({ at: text.indexOf(mark), mark }));
  return found.filter(({ at }) => at >= 0).sort((a, b) => a.at - b.at)[0];
}

/** Reads as ConfigParser does, but keys keep their case, `%` is not expanded, and DEFAULT is a section like any other. */
export function loadConfig(source: Source, options: Readonly<Record<string, Value>>): PyDict {
  const [delimiters, comments] = [textsOf(options.delimiters), textsOf(options.comment_prefixes)];
  const inlineComments = textsOf(options.inline_comment_prefixes).flatMap((mark) => [` ${mark}`, `\t${mark}`]);
  const sections = new PyDict();
  let section: PyDict | undefined;
  let last: { key: string; indent: number; breaks: string } | undefined;
  let offset = 0;
  const refuse = (why: string): never => {
    const hint = 'To edit it as it is, use ini.options_present.';
    throw new QctlError(`not valid for configparser: ${why}`, { location: source.locate(offset - 1), hint });
  };
  for (const line of linesOf(source.text)) {
    offset += line.length;
    if (comments.some((prefix) => line.trimStart().startsWith(prefix))) continue;
    const [text, indent] = [line.slice(0, firstOf(line, inlineComments)?.at).trim(), line.search(/\S/)];
    const heading = /^\[(.+)\]/.exec(text)?.[1];
    if (!text) {
      if (last) last.breaks += '\n';
    } else if (section && last && indent > last.indent) {
      section.set(last.key, `${str(section.get(last.key) ?? '')}${last.breaks}${text}`);
      last.breaks = '\n';
    } else if (heading !== undefined) {
      if (!sections.has(heading)) sections.set(heading, new PyDict());
      else if (truthy(options.strict)) refuse('this section is there twice');
      [section, last] = [sections.get(heading) as PyDict, undefined];
    } else {
      const split = firstOf(text, delimiters);
      const key = text.slice(0, split?.at).trimEnd();
      if (!key || (!split && !truthy(options.allow_no_value))) refuse('this line is no option');
      if (section?.has(key) && truthy(options.strict)) refuse('this option is there twice');
      (section ?? refuse('this line is in no section')).set(
        key,
        split ? text.slice(split.at + split.mark.length).trim() : null,
      );
      last = { key, indent, breaks: '\n' };
    }
  }
  return sections;
}

export function mappingOf(data: Value, what: string): PyDict {
  if (data instanceof PyDict) return data;
  throw new QctlError(`${what} must be a mapping, not ${brief(data)}`);
}

/** A dataset as a file would hold it: all text, and each key in lower case unless the file spells it otherwise. */
export function asConfig(dataset: Value, existing = new PyDict()): PyDict {
  return new PyDict(
    [...mappingOf(dataset, 'the dataset')].map(([name, options]) => {
      const present = (existing.get(str(name)) ?? new PyDict()) as PyDict;
      const spellings = new Map(present.keys().map((key) => [str(key).toLowerCase(), key]));
      const keyOf = (key: string): Value =>
        present.has(key) ? key : (spellings.get(key.toLowerCase()) ?? key.toLowerCase());
      const given = [...mappingOf(options, `the section '${str(name)}'`)];
      return [str(name), new PyDict(given.map(([key, value]) => [keyOf(str(key)), str(value)]))];
    }),
  );
}

export function dumpConfig(sections: PyDict, { delimiters }: Readonly<Record<string, Value>>): string {
  const [delimiter = '='] = textsOf(delimiters);
  const option = ([key, value]: [Value, Value]): string =>
    value === null ? `${str(key)}\n` : `${str(key)} ${delimiter} ${str(value).replaceAll('\n', '\n\t')}\n`;
  return `${[...sections].map(([name, options]) => `[${str(name)}]\n${[...(options as PyDict)].map(option).join('')}\n`).join('')}\n`;
}
