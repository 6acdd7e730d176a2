import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { typeName } from '../../../base/python/repr.ts';
import { decodeText } from '../../../base/python/text.ts';
import type { Value } from '../../../base/python/value.ts';
import type { Source } from '../../../base/source.ts';
import type { RenderJob } from '../../sls/jinja.ts';
import { slsVariables } from '../../sls/variables.ts';
import { markOrigins } from '../origins.ts';
import { PythonSession } from './session.ts';

/** What the `run()` of a `#!py` file, or of a `template: py`, returns. */
export async function renderPython(
  source: Source,
  { context, file, sls, variables: given }: RenderJob,
): Promise<Value> {
  const variables = new PyDict([...Object.entries(sls === undefined ? {} : slsVariables(sls, file)), ...(given ?? [])]);
  const { text } = source;
  const served = await PythonSession.request(
    { ...context, saltenv: file?.saltenv ?? context.saltenv },
    {
      message: { type: 'render', file: source.locate(0).file, text, variables },
      enters: source,
      given: [text, variables],
      onlyLooks: true,
    },
  );
  if (served.type === 'absent') throw new QctlError('Python did not render the file');
  if (served.type === 'raised') {
    const error = served.errorOf(served.failure);
    error.location ??= { file: source.locate(0).file };
    throw error;
  }
  markOrigins(served.value, source);
  return served.exchange.made(served.value);
}

export async function renderPythonText(source: Source, job: RenderJob): Promise<string> {
  const value = await renderPython(source, job);
  if (typeof value === 'string') return value;
  if (value instanceof Uint8Array) return decodeText(value);
  const location = { file: source.locate(0).file };
  throw new QctlError(`run() must return the text of the file, not a ${typeName(value)}`, { location });
}
