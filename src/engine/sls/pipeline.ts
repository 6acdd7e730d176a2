import { QctlError, type SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { truthy } from '../../base/python/compare.ts';
import { PyDict } from '../../base/python/dict.ts';
import { loadJson } from '../../base/python/json.ts';
import type { Value } from '../../base/python/value.ts';
import { sourceOf, type Source } from '../../base/source.ts';
import { loadYaml } from '../../language/yaml/load.ts';
import { decrypt, decryptText } from './decrypt.ts';
import { runJinja, type RenderJob } from './jinja.ts';

/** A renderer gives text for the next one, or data, which ends the pipeline. */
type Rendered = Source | { readonly data: Value };
type Renderer = (source: Source, job: RenderJob) => Promise<Rendered> | Rendered;

const SHEBANG = /^#!(?!\/)(.*)/;
const JINJA_TAG = /\{\{[^\n]{0,500}?\}\}|\{%[^\n]{0,500}?%\}/g;
const SALTS_OTHER_RENDERERS = ['pydsl', 'pyobjects', 'stateconf', 'mako', 'wempy', 'cheetah', 'genshi'];

/** Salt's gives ordered dicts. Under qubesctl a qube gets its pillar and its states without them. */
function yaml(source: Source, { context, sls }: RenderJob): { data: Value } {
  const data = loadYaml(source, context.dom0 !== undefined);
  // SLS files are merged into a plain dict, such as the pillar itself.
  if (sls && data instanceof PyDict) data.ordered = false;
  return { data: truthy(data) ? data : new PyDict() };
}

async function py(source: Source, job: RenderJob): Promise<Rendered> {
  const data = await (await import('../extend/python/render.ts')).renderPython(source, job);
  return typeof data === 'string' ? sourceOf(data, source.locate(0).file) : { data: data ?? new PyDict() };
}

function json(source: Source): { data: Value } {
  const text = source.text.replace(/^#!.*/, (shebang) => ' '.repeat(shebang.length));
  return { data: text.trim() ? loadJson({ text, locate: (offset) => source.locate(offset) }) : new PyDict() };
}

/** On text. After a renderer that gives data, it is `decrypt`. */
async function gpg(source: Source, { context }: RenderJob): Promise<Source> {
  const { file } = source.locate(0);
  const text = await decryptText(context, source.text, { file });
  return text === source.text ? source : sourceOf(text, file);
}

const RENDERERS: ReadonlyMap<string, Renderer> = new Map(Object.entries({ jinja: runJinja, yaml, json, gpg, py }));

function rendererFor(stage: string, location: SourceLocation): Renderer {
  const [name = '', option] = stage.split(/\s+/);
  const renderer = RENDERERS.get(name);
  if (renderer && name === 'jinja' && option) throw new QctlError(`unknown renderer option: ${option}`, { location });
  if (renderer) return renderer;
  if (SALTS_OTHER_RENDERERS.includes(name)) {
    throw new QctlError(`the renderer '${name}' is a part of Salt that qctl does not have`, {
      location,
      hint: 'Write it with Jinja and YAML, with #!py, or as a .sls.ts module: see docs/extending.md.',
    });
  }
  const known =
    'The renderers are jinja, yaml, json, gpg and py. qctl does not load _renderers: see docs/extending.md.';
  const hint = didYouMean(name, RENDERERS.keys()) ?? known;
  throw new QctlError(`the renderer '${name}' is not available`, { location, hint });
}

async function runRenderer(renderer: Renderer, source: Source, job: RenderJob): Promise<Rendered> {
  const { secrets } = job.context;
  try {
    const result = await renderer(source, job);
    if ('data' in result) secrets.cut(source.text, result.data);
    return result;
  } catch (error) {
    // The names in a template's tags are no secrets, and its errors need them.
    throw secrets.conceal(renderer === runJinja ? source.text.replace(JINJA_TAG, '') : source.text, error);
  }
}

/** Runs the renderers that the shebang names, or else those of `fallback`, such as `jinja|yaml` or `yaml_jinja`. */
export async function runPipeline(source: Source, job: RenderJob, fallback: string): Promise<Value> {
  if (!source.text.trim()) return new PyDict();
  const { settings } = job.context;
  const shebang = SHEBANG.exec(source.text)?.[1];
  const location = shebang === undefined ? { file: source.locate(0).file } : source.locate(2);
  const pipeline = (shebang ?? fallback).trim().replace(/^(yaml|yamlex|json)_(\w+)$/, '$2|$1');
  const stages = pipeline.split('|').map((stage) => stage.trim());
  const [allowed, barred] = [settings.strings('renderer_whitelist'), settings.strings('renderer_blacklist')];
  const refused = stages.find((name) => barred.includes(name) || (allowed.length > 0 && !allowed.includes(name)));
  if (refused) {
    const hint = 'See the settings renderer_whitelist and renderer_blacklist.';
    throw new QctlError(`the renderer '${refused}' is not allowed`, { location, hint });
  }

  let result: Rendered = source;
  for (const renderer of stages.map((stage) => rendererFor(stage, location))) {
    if ('text' in result) result = await runRenderer(renderer, result, job);
    else if (renderer === gpg) result = { data: await decrypt(job.context, result.data, location) };
    else {
      throw new QctlError(`'${pipeline}' goes on after a renderer that gives data`, {
        location,
        hint: 'Only gpg can follow yaml or json, as in jinja|yaml|gpg.',
      });
    }
  }
  return 'data' in result ? result.data : result.text;
}
