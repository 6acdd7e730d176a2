import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { truthy } from '../../../base/python/compare.ts';
import type { PyDict } from '../../../base/python/dict.ts';
import { decodeText } from '../../../base/python/text.ts';
import { withoutByteOrderMark } from '../../../base/source.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { openSource } from '../../../system/files/source.ts';
import { templateArgs } from '../../../system/files/template.ts';

const hasSource = (given: PyDict): boolean => truthy(given.get('source')) || truthy(given.get('sources'));

export const sourceTextArgs = {
  source: arg.string('Take the text from this salt://, http(s):// or file:// address, or path on the target.'),
  source_hash: arg.string('The hash of the source, as for file.managed.').usedIf(hasSource),
  sources: arg.strings('Take texts from each of these addresses.'),
  source_hashes: arg.strings('The hashes of the sources, in the same order.'),
  template: templateArgs.template.default('jinja').usedIf(hasSource),
  context: templateArgs.context.usedIf(hasSource),
  defaults: templateArgs.defaults.usedIf(hasSource),
};

/** The rendered texts of `source` or `sources`; none if neither is given. */
export async function sourceTexts(context: Context, args: ArgValues<typeof sourceTextArgs>): Promise<string[]> {
  if (args.source && args.sources?.length) throw new QctlError('source and sources are mutually exclusive');
  if (args.source_hash && args.source_hashes?.length)
    throw new QctlError('source_hash and source_hashes are mutually exclusive');
  const texts: string[] = [];
  for (const [index, source] of (args.source ? [args.source] : (args.sources ?? [])).entries()) {
    const source_hash = args.source ? args.source_hash : args.source_hashes?.[index];
    const file = await openSource(context, { ...args, source, source_hash, skip_verify: !source_hash });
    texts.push(withoutByteOrderMark(decodeText(await file.bytes())));
  }
  return texts;
}
