import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { toList, tryIterate, unpack } from '../../../base/python/iterate.ts';
import { repr, str } from '../../../base/python/repr.ts';
import {
  anything,
  asDict,
  entryOf,
  flag,
  integer,
  optional,
  plain,
  takes,
  text,
  withDefault,
  type Table,
} from '../../../base/python/signature.ts';
import { split } from '../../../base/python/strings.ts';
import type { Value } from '../../../base/python/value.ts';
import type { CallSite } from '../lookup.ts';
import { escapeHtml, Markup } from '../markup.ts';
import { Undefined } from '../undefined.ts';
import { bytesOf } from './conversions.ts';
import type { Filter } from './index.ts';

const NAMED_ENTITIES: Table<string> = {
  amp: '&',
  lt: '<',
  gt: '>',
  quot: '"',
  apos: "'",
  nbsp: '\xa0',
  copy: '©',
  reg: '®',
  mdash: '—',
  ndash: '–',
  hellip: '…',
  laquo: '«',
  raquo: '»',
  euro: '€',
};
const HOST = String.raw`(?:https?://|www\.)(?:[\w%-]+\.)*(?:[a-z]{2,63}|xn--[\w%]{2,59})|(?:[\w%-]{2,63}\.)+(?:com|net|int|edu|gov|org|info|mil)|https?://(?:\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f:]+\])`;

/** Text that is already fit for HTML must not be escaped again by `autoescape`. */
export function safeWhereEscaped(result: string, { frame }: CallSite): Value {
  return frame.autoescape ? new Markup(result) : result;
}

function stripTags(value: Value): string {
  const words = split(
    str(value)
      .replace(/<!--[^]*?-->/g, '')
      .replace(/<[^>]*>/g, ''),
  );
  return words
    .join(' ')
    .replace(/&(#\d{1,6}|#x[\da-f]{1,5}|\w+);/gi, (whole, name: string) =>
      name.startsWith('#')
        ? String.fromCodePoint(Number(`0${name.slice(1)}`))
        : (entryOf(NAMED_ENTITIES, name) ?? whole),
    );
}

function urlQuote(value: Value, inQuery: boolean): string {
  const bytes = bytesOf(value instanceof Uint8Array ? value : str(value)).toString('latin1');
  return bytes.replace(inQuery ? /[^\w.~-]/g : /[^\w.~/-]/g, (byte) =>
    inQuery && byte === ' ' ? '+' : `%${Buffer.from(byte, 'latin1').toString('hex').toUpperCase()}`,
  );
}

function urlEncode(value: Value): string {
  if (typeof value === 'string' || !tryIterate(value)) return urlQuote(value, false);
  const pairs = value instanceof PyDict ? [...value] : toList(value).map((pair) => unpack(pair, 2));
  return pairs.map((pair) => pair.map((part) => urlQuote(part, true)).join('=')).join('&');
}

/** Splits a word into the brackets before an address, the address, and the punctuation after it. */
function aroundAddress(word: string): [string, string, string] {
  const parts = /^((?:[(<]|&lt;)*)(.*?)((?:[)>.,]|&gt;)*)$/.exec(word)!;
  let [middle, after] = [parts[2]!, parts[3]!];
  for (const [open, close] of [
    ['(', ')'],
    ['&lt;', '&gt;'],
  ] as const) {
    while (middle.split(open).length > middle.split(close).length && after.includes(close)) {
      const end = after.indexOf(close) + close.length;
      [middle, after] = [middle + after.slice(0, end), after.slice(end)];
    }
  }
  return [parts[1]!, middle, after];
}

const urlize: Filter = takes(
  {
    trim_url_limit: optional(integer),
    nofollow: flag,
    target: optional(text),
    rel: optional(text),
    extra_schemes: optional(anything),
  },
  (value, { trim_url_limit: limit = Infinity, nofollow, target, rel = '', extra_schemes: schemes = [] }, site) => {
    const relations = [...new Set([...split(rel), ...(nofollow ? ['nofollow'] : []), 'noopener'])].sort().join(' ');
    const extras = ` rel="${escapeHtml(relations).text}"${target ? ` target="${escapeHtml(target).text}"` : ''}`;
    const webAddress = new RegExp(String.raw`^(?:${HOST})(?::\d{1,5})?(?:[/?#]\S*)?$`, 'i');
    function link(address: string): string {
      const shown = address.length > limit ? `${address.slice(0, limit)}...` : address;
      if (webAddress.test(address))
        return `<a href="${/^https?:\/\//.test(address) ? '' : 'https://'}${address}"${extras}>${shown}</a>`;
      const mailbox = /^(?:mailto:)?((?!www\.|@)[^:]+@\w[\w.-]*\.\w+)$/.exec(address)?.[1];
      if (mailbox) return `<a href="mailto:${mailbox}">${mailbox}</a>`;
      const known = toList(schemes).some((scheme) => address !== scheme && address.startsWith(text(scheme)));
      return known ? `<a href="${address}"${extras}>${address}</a>` : address;
    }
    const linked = escapeHtml(value).text.replace(/\S+/g, (word) => {
      const [before, address, after] = aroundAddress(word);
      return before + link(address) + after;
    });
    return safeWhereEscaped(linked, site);
  },
);

const xmlattr: Filter = takes({ autospace: withDefault(flag, true) }, (value, { autospace }, site) => {
  const present = [...asDict(value)].filter(([, item]) => item !== null && !(item instanceof Undefined));
  const attributes = present.map(([key, item]) => {
    if (/[\s/>=]/.test(text(key))) throw new QctlError(`${repr(key)} cannot be the name of an attribute`);
    return `${escapeHtml(key).text}="${escapeHtml(item).text}"`;
  });
  return safeWhereEscaped((autospace && attributes.length > 0 ? ' ' : '') + attributes.join(' '), site);
});

export const HTML_FILTERS: Table<Filter> = {
  e: plain(escapeHtml),
  escape: plain(escapeHtml),
  forceescape: plain(escapeHtml),
  safe: plain((value) => new Markup(str(value))),
  striptags: plain(stripTags),
  urlencode: plain(urlEncode),
  urlize,
  xmlattr,
};
