import { QctlError, type SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { withLineFeeds, type Source } from '../../base/source.ts';

/** Characters in one YAML document. Ten thousand states take about two million. */
export const MAX_YAML_LENGTH = 64 * 1024 * 1024;
/** Lists and mappings within each other. */
export const MAX_YAML_DEPTH = 200;

export const QUOTE_HINT = 'If this is text, put it in quotes.';

const UNPRINTABLE = /[^\t\n -~\xa0-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u;

/** A template can run two lines of its file together, which the excerpt of one of them does not show. */
function joinedLines(source: Source, offset: number, { file, line = 0 }: SourceLocation): string | undefined {
  const start = source.text.slice(0, offset).lastIndexOf('\n') + 1;
  const indent = source.text.slice(start, offset).search(/\S/);
  const first = indent < 0 ? undefined : source.locate(start + indent);
  if (first?.file !== file || first.line === undefined || first.line >= line) return undefined;
  return `Once rendered, this goes on from line ${first.line}. A '{%-' or '-%}' between them removes the line break.`;
}

export function yamlError(source: Source, offset: number, message: string, hint?: string): QctlError {
  const location = source.locate(offset);
  const hints = [joinedLines(source, offset, location), hint].filter((text) => text !== undefined);
  return new QctlError(message, { location, hint: hints.join('\n') || undefined });
}

export function tooDeep(source: Source, offset: number): QctlError {
  return yamlError(
    source,
    offset,
    `the YAML is nested deeper than the limit of ${MAX_YAML_DEPTH} levels`,
    'Flatten the data.',
  );
}

function afterByteOrderMark(source: Source): Source {
  if (!source.text.startsWith('\ufeff')) return source;
  return { text: source.text.slice(1), locate: (offset) => source.locate(offset + 1) };
}

/** The source as the parser wants it, or an error where it cannot be YAML at all. */
export function yamlInput(given: Source): Source {
  if (given.text.length > MAX_YAML_LENGTH) {
    throw new QctlError(`the YAML is longer than the limit of ${MAX_YAML_LENGTH} characters`, {
      location: { file: given.locate(0).file },
      hint: 'Split it, or serve large contents as files with source: salt://...',
    });
  }
  const source = withLineFeeds(afterByteOrderMark(given), /\r\n?|\x85/g);
  const found = UNPRINTABLE.exec(source.text);
  if (!found) return source;
  const code = found[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
  const hint = `Save the file as UTF-8. To keep the character, write it in double quotes as \\u${code}.`;
  throw yamlError(source, found.index, `the character U+${code} is not allowed in YAML`, hint);
}
