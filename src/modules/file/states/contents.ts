import { isUtf8 } from 'node:buffer';
import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { truthy } from '../../../base/python/compare.ts';
import type { PyDict } from '../../../base/python/dict.ts';
import { str } from '../../../base/python/repr.ts';
import { decodeText } from '../../../base/python/text.ts';
import type { Value } from '../../../base/python/value.ts';
import { sourceOf } from '../../../base/source.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import type { StateContext } from '../../../engine/context/define-state.ts';
import { traverse } from '../../../language/traverse.ts';
import { bareLinesOf } from '../../../system/files/lines.ts';
import { applyTemplate, type StateVariables, type TemplateRequest } from '../../../system/files/template.ts';
import { encodeAs, encodingArgs } from '../encoding.ts';

export const contentsArgs = {
  contents: arg.value('The text of the file: a string, or a list of lines.'),
  contents_pillar: arg.strings('Take the text from this pillar key, or from several in turn.'),
  contents_grains: arg.strings('Take the text from this grain, or from several in turn.'),
  contents_delimiter: arg.string('What separates the parts of such a key.').default(':'),
  contents_newline: arg.flag('End the text with a newline.', true),
  allow_empty: arg.flag('Accept an empty text.', true),
  ...encodingArgs,
};

type ContentsArgs = ArgValues<typeof contentsArgs>;

function lookUp(kind: string, data: PyDict, keys: readonly string[], delimiter: string): Value {
  const values = keys.map((key) => {
    const value = traverse(data, key, delimiter);
    if (value === undefined) throw new QctlError(`${kind} ${key} does not exist`);
    return value;
  });
  return values.length === 1 ? (values[0] ?? null) : values.map(str).join('\n');
}

/** What `contents`, `contents_pillar` or `contents_grains` gives, if any of them is set. */
export function givenContents(args: ContentsArgs, { pillar, grains }: StateContext): Value | undefined {
  const { contents, contents_pillar, contents_grains, contents_delimiter } = args;
  if (
    [contents, contents_pillar, contents_grains].filter((given) => given !== undefined && given !== null).length > 1
  ) {
    throw new QctlError("Only one of 'contents', 'contents_pillar', and 'contents_grains' is permitted");
  }
  let value = contents;
  if (contents_pillar) value = lookUp('Pillar', pillar, contents_pillar, contents_delimiter);
  if (contents_grains) value = lookUp('Grain', grains, contents_grains, contents_delimiter);
  if (value === undefined || value === null) return undefined;
  if (!args.allow_empty && !truthy(value)) {
    throw new QctlError('The contents would be empty', { hint: 'Set allow_empty: True if that is meant.' });
  }
  if (Array.isArray(value) && value.length === 0)
    throw new QctlError('The contents are an empty list', { hint: "For an empty file, write contents: ''." });
  return value;
}

export async function renderContents(
  value: Value,
  args: ContentsArgs & TemplateRequest,
  context: StateContext,
  variables?: StateVariables,
): Promise<Buffer> {
  if (value instanceof Uint8Array && !isUtf8(value)) {
    if (args.template) throw new QctlError('The contents are binary data, which cannot be a template');
    return Buffer.from(value);
  }
  const parts = value instanceof Uint8Array ? [decodeText(value)] : [value].flat().map(str);
  const lines = parts.flatMap(bareLinesOf);
  if (!args.contents_newline) while (lines.at(-1) === '') lines.pop();
  let text = lines.join('\n') + (args.contents_newline && lines.length > 0 ? '\n' : '');
  if (args.template)
    text = await applyTemplate(context, sourceOf(text, `the contents of ${context.state.id}`), args, variables);
  return context.secrets.derive(text, await encodeAs(text, args.encoding, args.encoding_errors));
}
