import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { truthy } from '../../base/python/compare.ts';
import { PyDict } from '../../base/python/dict.ts';
import { sequenceItems } from '../../base/python/iterate.ts';
import { str } from '../../base/python/repr.ts';
import { shellQuote } from '../../base/python/shlex.ts';
import type { Value } from '../../base/python/value.ts';
import type { Source } from '../../base/source.ts';

type KeyValueOptions = Readonly<Record<string, Value>>;

/** Salt's `keyvalue` format, which is that of an environment file. */
export function dumpKeyValues(data: Value, { line_ending, quoting, separator = '=' }: KeyValueOptions): string {
  const pairs = data instanceof PyDict ? [...data] : sequenceItems(data)?.map(sequenceItems);
  if (!pairs?.every((pair) => pair?.length === 2))
    throw new QctlError('the dataset must be a mapping, or a list of pairs');
  const lines = pairs.map((pair) => {
    const [key = '', value = ''] = pair!.map(str);
    if (truthy(quoting)) return key + str(separator) + shellQuote(value);
    if (/[\r\n]/.test(key + value))
      throw new QctlError(`the value of ${key} has several lines`, { hint: 'Set quoting: True in serializer_opts.' });
    return key + str(separator) + value;
  });
  const text = lines.join(str(line_ending ?? '\n'));
  return text && `${text}\n`;
}

/** As in Salt, `quoting: False` takes the quotes off. */
export function loadKeyValues(source: Source, { quoting, separator = '=' }: KeyValueOptions): PyDict {
  const data = new PyDict();
  for (const { 0: line, index } of source.text.matchAll(/^.*\S.*$/gm)) {
    const [key = '', ...parts] = line.split(str(separator));
    if (parts.length === 0)
      throw new QctlError(`this line has no '${str(separator)}', so it cannot be merged`, {
        location: source.locate(index),
        hint: 'file.keyvalue keeps such lines.',
      });
    const value = parts.join(str(separator));
    data.set(key, quoting === false ? value.replace(/^(["'])(.*)\1$/, '$2') : value);
  }
  return data;
}
