import { describeError } from '../../src/base/diagnostics/format.ts';
import { toDict, toValue } from '../../src/base/python/data.ts';
import { sourceOf } from '../../src/base/source.ts';
import { renderJinja } from '../../src/language/jinja/render.ts';

/** Renders `text` as the file `t.j2`. `files` are what it can import, and `variables` are plain data or values. */
export function renderSource(text, { files = {}, variables = {}, environment = {}, ...options } = {}) {
  const template = (name, content) => ({ name, source: sourceOf(content, name) });
  return renderJinja(template('t.j2', text), {
    variables: new Map(Object.entries(variables).map(([name, value]) => [name, toValue(value)])),
    environment: toDict(environment),
    load: async (name) => (name in files ? template(name, files[name]) : undefined),
    ...options,
  });
}

export async function render(text, options) {
  return (await renderSource(text, options)).text;
}

/** The error of a template, as the user sees it. */
export function failure(text, options) {
  return render(text, options).then((output) => `no error, but: ${output}`, describeError);
}
