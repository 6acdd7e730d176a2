import { QctlError } from '../../diagnostics/diagnostic.ts';
import { braceFormat } from '../brace-format.ts';
import { encode } from '../codecs.ts';
import { PyDict } from '../dict.ts';
import { characterOf } from '../format-spec.ts';
import { toList, unpack } from '../iterate.ts';
import { repr } from '../repr.ts';
import {
  anything,
  flag,
  integer,
  optional,
  plain,
  takes,
  text,
  withDefault,
  type Builtin,
  type Table,
  type WaitingMethod,
} from '../signature.ts';
import * as strings from '../strings.ts';
import { itemOf, sliceOf } from '../subscript.ts';
import { codePoints } from '../text.ts';
import { PyTuple, type Value } from '../value.ts';

type StrMethod = Builtin<string>;

/** A method that looks only between `start` and `end`. Past the end of the string there is no part at all. */
function within(look: (part: string | undefined, sought: Value, offset: number) => Value): StrMethod {
  return takes({ sub: anything, start: optional(integer), end: optional(integer) }, (self, { sub, start, end }) => {
    if (start === undefined && end === undefined) return look(self, sub, 0);
    const { length } = codePoints(self);
    const [from = 0, to = length] = [start, end].map((at) =>
      at !== undefined && at < 0 ? Math.max(0, at + length) : at,
    );
    return look(from > Math.min(to, length) ? undefined : text(sliceOf(self, from, to)), sub, from);
  });
}

function finder(direction: 'indexOf' | 'lastIndexOf', required: boolean): StrMethod {
  return within((part, sought, offset) => {
    const needle = text(sought);
    const at = part?.[direction](needle) ?? -1;
    if (at < 0 && required) throw new QctlError(`substring ${repr(sought)} not found`);
    return part === undefined || at < 0 ? -1 : offset + codePoints(part.slice(0, at)).length;
  });
}

function affix(end: 'startsWith' | 'endsWith'): StrMethod {
  return within((part, sought) =>
    (sought instanceof PyTuple ? sought.items : [sought]).some((one) => part?.[end](text(one))),
  );
}

function splitter(split: typeof strings.split): StrMethod {
  return takes({ sep: optional(text), maxsplit: withDefault(integer, -1) }, (self, { sep, maxsplit }) =>
    split(self, sep, maxsplit),
  );
}

function stripper(side: 'left' | 'right' | 'both'): StrMethod {
  return takes({ chars: optional(text) }, (self, { chars }) => strings.strip(self, chars, side));
}

function justifier(side: 'left' | 'right' | 'center'): StrMethod {
  return takes({ width: integer, fillchar: withDefault(text, ' ') }, (self, { width, fillchar }) =>
    strings.justify(self, width, side, fillchar),
  );
}

function translationTable(from: Value, to: string | undefined, dropped = ''): PyDict {
  const code = (key: Value): Value => (typeof key === 'string' ? text(unpack(key, 1)[0]).codePointAt(0)! : key);
  if (from instanceof PyDict) return new PyDict([...from].map(([key, value]) => [code(key), value]));
  const keys = toList(text(from));
  const values = unpack(text(to, 'y'), keys.length);
  const table = new PyDict(keys.map((key, i) => [code(key), code(values[i]!)]));
  for (const key of dropped) table.set(code(key), null);
  return table;
}

/** The methods that never wait. */
export const TEXT_METHODS: Table<StrMethod> = {
  capitalize: plain(strings.capitalize),
  casefold: plain((self) => self.toUpperCase().toLowerCase().replaceAll('ς', 'σ')),
  center: justifier('center'),
  count: within((part, sought) => {
    const needle = text(sought);
    return part === undefined ? 0 : needle === '' ? codePoints(part).length + 1 : part.split(needle).length - 1;
  }),
  endswith: affix('endsWith'),
  expandtabs: takes({ tabsize: withDefault(integer, 8) }, (self, { tabsize }) => strings.expandTabs(self, tabsize)),
  find: finder('indexOf', false),
  format: (self, args, keywords) => braceFormat(self, args, (name) => keywords.get(name)),
  format_map: takes({ mapping: anything }, (self, { mapping }) => braceFormat(self, [], (key) => itemOf(mapping, key))),
  index: finder('indexOf', true),
  isalnum: plain((self) => /^[\p{L}\p{N}]+$/u.test(self)),
  isalpha: plain((self) => /^\p{L}+$/u.test(self)),
  isascii: plain((self) => /^\p{ASCII}*$/u.test(self)),
  isdecimal: plain((self) => /^\p{Nd}+$/u.test(self)),
  isdigit: plain((self) => /^[\p{Nd}²³¹⁰⁴-⁹₀-₉①-⑨]+$/u.test(self)),
  isidentifier: plain((self) => /^[\p{XID_Start}_]\p{XID_Continue}*$/u.test(self)),
  islower: plain(strings.isLower),
  isnumeric: plain((self) => /^\p{N}+$/u.test(self)),
  isprintable: plain((self) => !/\p{C}|[^\P{Z} ]/u.test(self)),
  isspace: plain((self) => self !== '' && strings.strip(self) === ''),
  istitle: plain((self) => /\p{Cased}/u.test(self) && strings.titleCase(self) === self),
  isupper: plain(strings.isUpper),
  join: takes({ iterable: anything }, (self, { iterable }) =>
    strings.joinTexts(
      toList(iterable).map((item, i) => text(item, `item ${i}`)),
      self,
    ),
  ),
  ljust: justifier('left'),
  lower: plain((self) => self.toLowerCase()),
  lstrip: stripper('left'),
  maketrans: takes({ x: anything, y: optional(text), z: optional(text) }, (_, { x, y, z }) =>
    translationTable(x, y, z),
  ),
  partition: takes({ sep: text }, (self, { sep }) => {
    const [before = '', after] = strings.split(self, sep, 1);
    return new PyTuple(after === undefined ? [self, '', ''] : [before, sep, after]);
  }),
  removeprefix: takes({ prefix: text }, (self, { prefix }) => self.slice(self.startsWith(prefix) ? prefix.length : 0)),
  removesuffix: takes({ suffix: text }, (self, { suffix }) =>
    self.endsWith(suffix) ? self.slice(0, self.length - suffix.length) : self,
  ),
  replace: takes({ old: text, new: text, count: withDefault(integer, -1) }, (self, args) =>
    strings.replace(self, args.old, args.new, args.count),
  ),
  rfind: finder('lastIndexOf', false),
  rindex: finder('lastIndexOf', true),
  rjust: justifier('right'),
  rpartition: takes({ sep: text }, (self, { sep }) => {
    const [before = '', after] = strings.splitFromRight(self, sep, 1);
    return new PyTuple(after === undefined ? ['', '', self] : [before, sep, after]);
  }),
  rsplit: splitter(strings.splitFromRight),
  rstrip: stripper('right'),
  split: splitter(strings.split),
  splitlines: takes({ keepends: flag }, (self, { keepends }) => strings.splitLines(self, keepends)),
  startswith: affix('startsWith'),
  strip: stripper('both'),
  swapcase: plain((self) =>
    self.replace(/[^]/gu, (one) => (strings.isUpper(one) ? one.toLowerCase() : one.toUpperCase())),
  ),
  title: plain(strings.titleCase),
  translate: takes({ table: anything }, (self, { table }) =>
    self.replace(/[^]/gu, (character) => {
      const mapped = itemOf(table, character.codePointAt(0)!);
      return mapped === undefined ? character : typeof mapped === 'number' ? characterOf(mapped) : text(mapped ?? '');
    }),
  ),
  upper: plain((self) => self.toUpperCase()),
  zfill: takes({ width: integer }, (self, { width }) => {
    const sign = /^[+-]?/.exec(self)![0];
    return sign + strings.justify(self.slice(sign.length), width - sign.length, 'right', '0');
  }),
};

export const STR_METHODS: Table<WaitingMethod<string>> = {
  ...TEXT_METHODS,
  encode: takes({ encoding: optional(text), errors: optional(text) }, (self, how) =>
    encode(self, how.encoding, how.errors),
  ),
};
