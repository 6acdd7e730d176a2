import { PyDict } from '../../../base/python/dict.ts';
import { str } from '../../../base/python/repr.ts';
import { ArgumentError, asDict } from '../../../base/python/signature.ts';
import type { Value } from '../../../base/python/value.ts';
import { escapeHtml } from '../markup.ts';

const escaped = (value: Value): string =>
  escapeHtml(str(value)).text.replaceAll('&#34;', '&quot;').replaceAll('&#39;', "'");
const isNested = (value: Value): boolean => value instanceof PyDict || Array.isArray(value);

/** A list repeats its tag. In a dict, plain values become attributes and the others children. */
function elements(tag: string, value: Value, margin: string): string {
  if (Array.isArray(value)) return value.map((item) => elements(tag, item, margin)).join('');
  if (!(value instanceof PyDict))
    return value === '' ? `${margin}<${tag}/>\n` : `${margin}<${tag}>${escaped(value)}</${tag}>\n`;
  const entries = [...value];
  const attributes = entries.map(([name, item]) => (isNested(item) ? '' : ` ${str(name)}="${escaped(item)}"`)).join('');
  const children = entries
    .map(([name, item]) => (isNested(item) ? elements(str(name), item, `${margin} `) : ''))
    .join('');
  return `${margin}<${tag}${attributes}${children ? `>\n${children}${margin}</${tag}>` : '/>'}\n`;
}

/** Salt's `xml` filter. */
export function toXml(value: Value): string {
  const [root, ...others] = asDict(value);
  if (!root || others.length > 0) throw new ArgumentError('needs a dict with one key, the root element');
  return `<?xml version="1.0" ?>\n${elements(str(root[0]), root[1], '')}`;
}
