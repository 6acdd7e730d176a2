import { isUtf8 } from 'node:buffer';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { decodeText } from '../../base/python/text.ts';
import type { Value } from '../../base/python/value.ts';
import type { Source } from '../../base/source.ts';
import type { Context } from '../context/context.ts';
import type { ServedFile } from '../fileserver/file-server.ts';
import { runJinja } from './jinja.ts';
import { runPipeline } from './pipeline.ts';
import { readBytes, readSource, sourceFor } from './source.ts';

export interface RenderOptions {
  /** The dotted name, from which `slspath`, `tpldir` and the like follow. */
  readonly sls?: string;
  /** Laid over Salt's own variables. */
  readonly variables?: ReadonlyMap<string, Value>;
  /** The pipeline for a file with no shebang; the setting `renderer` unless set. */
  readonly renderer?: string;
}

/** Renders that a template starts while it is being rendered, with `slsutil.renderer` or `state.show_sls`. */
export const MAX_NESTED_RENDERS = 32;

const BYTE_ORDER_MARK = '\ufeff';

async function rendering<T>(
  outer: Context,
  file: ServedFile | undefined,
  render: (inner: Context) => Promise<T>,
): Promise<T> {
  const renderDepth = (outer.renderDepth ?? 0) + 1;
  try {
    if (renderDepth <= MAX_NESTED_RENDERS) return await render({ ...outer, renderDepth });
    throw new QctlError(`renders are nested deeper than the limit of ${MAX_NESTED_RENDERS}`, {
      hint: 'A file seems to render itself, through slsutil.renderer or a state function.',
    });
  } catch (error) {
    if (error instanceof QctlError && file) error.headline = `${file.saltenv}:${file.path} did not render`;
    throw error;
  }
}

/** Runs a state, top or pillar file through its pipeline. Its imports come from `context.files`. */
export function renderData(context: Context, input: ServedFile | Source, options: RenderOptions = {}): Promise<Value> {
  const { sls = '', variables, renderer = context.settings.string('renderer') ?? 'jinja|yaml' } = options;
  const file = 'text' in input ? undefined : input;
  return rendering(context, file, async (inner) => {
    if (file?.path.endsWith('.sls.ts')) {
      return (await import('../extend/sls.ts')).renderSlsModule(inner, file, sls, variables);
    }
    const source = 'text' in input ? input : await readSource(context, input);
    return runPipeline(source, { context: inner, file, sls, variables }, renderer);
  });
}

/** A picture among the templates of a folder is no error, but a template in the wrong encoding is. */
function isBinary(bytes: Buffer): boolean {
  return !isUtf8(bytes) && (bytes.includes(0) || !['{{', '{%', '{#'].some((opening) => bytes.includes(opening)));
}

/** One engine alone, with Salt's variables, as for `template: jinja`. `encodeText` gives a binary file back as it was. */
export function renderTemplate(
  context: Context,
  input: ServedFile | Source,
  { sls, variables, renderer }: RenderOptions = {},
): Promise<string> {
  const file = 'text' in input ? undefined : input;
  return rendering(context, file, async (inner) => {
    const job = { context: inner, file, sls, variables };
    if (renderer === 'py') {
      const source = 'text' in input ? input : await readSource(context, input);
      return (await import('../extend/python/render.ts')).renderPythonText(source, job);
    }
    if ('text' in input) return (await runJinja(input, job)).text;
    const bytes = await readBytes(context, input);
    if (isBinary(bytes)) return decodeText(bytes);
    const { text } = await runJinja(sourceFor(context, input, bytes), job);
    return bytes.toString('utf8', 0, 3) === BYTE_ORDER_MARK ? BYTE_ORDER_MARK + text : text;
  });
}
