import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { truthy } from '../../../base/python/compare.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { lengthOf, toList } from '../../../base/python/iterate.ts';
import { repeatText } from '../../../base/python/limits.ts';
import { operate } from '../../../base/python/operators.ts';
import { str } from '../../../base/python/repr.ts';
import { shellQuote } from '../../../base/python/shlex.ts';
import {
  anything,
  ArgumentError,
  flag,
  integer,
  optional,
  plain,
  takes,
  text,
  withDefault,
  type Table,
} from '../../../base/python/signature.ts';
import * as strings from '../../../base/python/strings.ts';
import { sliceOf } from '../../../base/python/subscript.ts';
import { SPACES } from '../../../base/python/text.ts';
import { wrap } from '../../../base/python/textwrap.ts';
import { PyTuple, type Value } from '../../../base/python/value.ts';
import { Markup } from '../markup.ts';
import type { Filter } from './index.ts';

/** Jinja's words end only at white space, a hyphen or an opening bracket, unlike those of `str.title`. */
function title(value: Value): string {
  const word = new RegExp(`([^-({[<${SPACES}])([^-({[<${SPACES}]*)`, 'gu');
  return str(value).replace(word, (_, first: string, rest: string) => first.toUpperCase() + rest.toLowerCase());
}

const indent: Filter = takes(
  { width: withDefault(anything, 4), first: flag, blank: flag, indentfirst: flag },
  (value, { width, first, blank, indentfirst }) => {
    const margin = typeof width === 'string' ? width : repeatText(' ', integer(width, 'width'));
    const lines = strings.splitLines(`${text(value)}\n`);
    return strings.joinTexts(
      lines.map((line, i) => ((i === 0 ? first || indentfirst : blank || line) ? margin + line : line)),
      '\n',
    );
  },
);

const truncate: Filter = takes(
  { length: withDefault(integer, 255), killwords: flag, end: withDefault(text, '...'), leeway: optional(integer) },
  (value, { length, killwords, end, leeway = 5 }) => {
    if (length < lengthOf(end)) throw new QctlError(`expected a length of at least ${lengthOf(end)}, got ${length}`);
    if (lengthOf(value) <= length + leeway) return value;
    const kept = text(sliceOf(value, 0, length - lengthOf(end)));
    return (killwords ? kept : strings.splitFromRight(kept, ' ', 1)[0]!) + end;
  },
);

const wordwrap: Filter = takes(
  {
    width: withDefault(integer, 79),
    break_long_words: withDefault(flag, true),
    wrapstring: optional(text),
    break_on_hyphens: withDefault(flag, true),
  },
  (value, { width, break_long_words: breakWords, wrapstring, break_on_hyphens: breakHyphens }, { frame }) => {
    const newline = wrapstring ?? frame.render.syntax.newline_sequence;
    const paragraphs = strings.splitLines(text(value));
    return paragraphs
      .map((paragraph) => wrap(paragraph, { width, breakWords, breakHyphens }).join(newline))
      .join(newline);
  },
);

export const TEXT_FILTERS: Table<Filter> = {
  capitalize: plain((value) => strings.capitalize(str(value))),
  center: takes({ width: withDefault(integer, 80) }, (value, { width }) =>
    strings.justify(str(value), width, 'center'),
  ),
  contains_whitespace: plain((value) => toList(value).some((item) => strings.isSpace(text(item)))),
  format(value, args, keywords) {
    if (args.length > 0 && keywords.size > 0) throw new ArgumentError('takes positional or named arguments, not both');
    const template = value instanceof Markup ? value : str(value);
    return operate('%', template, keywords.size > 0 ? new PyDict(keywords) : new PyTuple(args));
  },
  indent,
  lower: plain((value) => str(value).toLowerCase()),
  quote: plain((value) => shellQuote(truthy(value) ? text(value) : '')),
  replace: takes({ old: anything, new: anything, count: optional(integer) }, (value, args) =>
    strings.replace(str(value), str(args.old), str(args.new), args.count),
  ),
  skip: plain(() => ''),
  string: plain((value) => (value instanceof Markup ? value : str(value))),
  title: plain(title),
  to_camelcase: takes({ uppercamel: flag }, (value, { uppercamel }) =>
    text(value)
      .split('_')
      .map((word, i) => (i > 0 || uppercamel ? strings.capitalize(word) : word))
      .join(''),
  ),
  to_snake_case: plain((value) =>
    text(value)
      .replace(/(?<=\p{Ll})(?=\p{Lu})|(?<!^)(?=\p{Lu}\p{Ll})/gu, '_')
      .toLowerCase(),
  ),
  trim: takes({ chars: optional(text) }, (value, { chars }) => strings.strip(str(value), chars)),
  truncate,
  upper: plain((value) => str(value).toUpperCase()),
  wordcount: plain((value) => str(value).match(/[\p{L}\p{N}_]+/gu)?.length ?? 0),
  wordwrap,
};
