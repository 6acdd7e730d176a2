import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../../base/diagnostics/near-name.ts';
import { str } from '../../../base/python/repr.ts';
import { decodeSource, sourceOf, type Source } from '../../../base/source.ts';
import { arg } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import { parseSaltUrl } from '../../../engine/fileserver/address.ts';
import type { ServedFile } from '../../../engine/fileserver/file-server.ts';
import { renderData } from '../../../engine/sls/render.ts';
import { checkSize, MAX_TEMPLATE_BYTES } from '../../../engine/sls/source.ts';

async function open(context: Context, address: string): Promise<ServedFile | Source> {
  const served = parseSaltUrl(address, context.saltenv);
  if (served) {
    const file = await context.files.find(served.saltenv, served.path);
    if (file) return file;
    const hint = didYouMean(served.path, (await context.files.list(served.saltenv, '')).files);
    throw new QctlError(`${address} was not found in the environment '${served.saltenv}'`, { hint });
  }
  const path = address.replace(/^file:\/\//, '');
  if (!path.startsWith('/')) {
    throw new QctlError(`cannot render '${address}'`, { hint: 'Give a salt:// address or an absolute path.' });
  }
  const bytes = await context.host.read(path, { offset: 0, length: MAX_TEMPLATE_BYTES + 1 });
  checkSize(bytes.length, path);
  return decodeSource(bytes, path);
}

export const renderer = defineFunction({
  effect: 'reads',
  summary: 'Render a file or a string as an SLS would be, and return the result.',
  args: {
    path: arg.string('A salt:// address, or an absolute path on the target.'),
    string: arg.string('The text to render, in place of a file.'),
    default_renderer: arg.string('The renderers for a text with no shebang.').default('jinja|yaml'),
    saltenv: arg.string('The environment of the file and of its imports.').default('base'),
    sls: arg.string('The SLS name that the template sees.'),
    context: arg.dict('Variables for the template.'),
  },
  positional: 3,
  keywords: 'More variables for the template.',
  async run({ path, string, default_renderer, saltenv, sls, context: given }, caller, { keywords }) {
    const context = { ...caller, saltenv };
    const input = path ? await open(context, path) : string && sourceOf(string, '<string>');
    if (!input) throw new QctlError('slsutil.renderer needs either path or string');
    const variables = new Map([...keywords, ...(given ?? [])].map(([name, value]) => [str(name), value]));
    return renderData(context, input, { sls, variables, renderer: default_renderer });
  },
});
