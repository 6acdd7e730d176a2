import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { truthy } from '../../base/python/compare.ts';
import type { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import type { Source } from '../../base/source.ts';
import { arg, type ArgShape } from '../../engine/context/arg.ts';
import { unknownArguments } from '../../engine/context/bind-args.ts';
import type { Context } from '../../engine/context/context.ts';
import type { ServedFile } from '../../engine/fileserver/file-server.ts';
import { renderTemplate } from '../../engine/sls/render.ts';

/** Whether a state's arguments ask for a template. */
export const isTemplated = (given: PyDict): boolean => truthy(given.get('template'));

export const templateArgs = {
  template: arg.custom('jinja or py', 'Render the text with this engine first.', (value) =>
    truthy(value) ? str(value) : '',
  ),
  context: arg.dict('Variables for the template. They win over `defaults`.').usedIf(isTemplated),
  defaults: arg.dict('Default variables for the template.').usedIf(isTemplated),
};

/** The arguments that a state does not declare, which Salt hands to the template of its source. */
export function extraVariables(declared: ArgShape, low: PyDict): Map<string, Value> {
  return new Map(unknownArguments(declared, low).map((key) => [key, low.get(key) ?? null]));
}

export interface TemplateRequest {
  readonly template?: string;
  readonly context?: PyDict;
  readonly defaults?: PyDict;
}

/** Variables that lie under `defaults`, such as the state's `name`. */
export type StateVariables = ReadonlyMap<string, Value>;

export function applyTemplate(
  context: Context,
  text: ServedFile | Source,
  request: TemplateRequest,
  ofState?: StateVariables,
): Promise<string> {
  if (request.template !== 'jinja' && request.template !== 'py') {
    throw new QctlError(`Specified template format ${request.template} is not supported`, {
      hint: 'qctl renders jinja and py templates.',
    });
  }
  const variables = new Map(ofState);
  for (const layer of [request.defaults, request.context])
    layer?.forEach((value, key) => variables.set(str(key), value));
  return renderTemplate(context, text, { variables, renderer: request.template });
}
