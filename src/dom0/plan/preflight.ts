import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { PyDict } from '../../base/python/dict.ts';
import { gatherHigh } from '../../engine/compile/high.ts';
import { Problems } from '../../engine/compile/problems.ts';
import { bindCall, lookUp, type Call } from '../../engine/context/call.ts';
import { findModules, type ModuleFolder } from '../../engine/extend/modules.ts';
import { renderData } from '../../engine/sls/render.ts';
import { readSource } from '../../engine/sls/source.ts';
import { parseTemplate } from '../../language/jinja/syntax/parse.ts';
import { DEFAULT_SYNTAX } from '../../language/jinja/syntax/settings.ts';
import { getFeature } from '../../qubesd/features.ts';
import type { Qube } from '../../qubesd/qubes.ts';
import type { Dom0 } from '../open.ts';
import { namedSls, namedState, namedTops } from '../run/calls.ts';
import { topPredictor, type Prediction } from './predict.ts';
import { standIn } from './stand-in.ts';

/** Reads plain YAML, and only parses a template: a qube's code runs in its worker alone. */
const readWithoutRunning: typeof renderData = async (context, file, options) => {
  const { settings } = context;
  const isStock =
    ['jinja|yaml', 'yaml_jinja'].includes(settings.string('renderer') ?? '') && !settings.flag('jinja_sls_env');
  if ('text' in file || !file.path.endsWith('.sls') || !isStock) return null;
  const source = await readSource(context, file);
  if (source.text.startsWith('#!')) return null;
  if (!/\{[{%#]/.test(source.text)) return renderData(context, file, options);
  try {
    parseTemplate(source, DEFAULT_SYNTAX);
  } catch (error) {
    if (error instanceof QctlError) error.headline = `${file.saltenv}:${file.path} did not render`;
    throw error;
  }
  return null;
};

export interface Expected {
  readonly qube: Qube;
  readonly call: Call;
  readonly pillar: PyDict;
  /** What the tops assign, where the call applies that. */
  readonly prediction: Prediction | undefined;
}

/** Throws the error that a qube's worker is sure to meet, so that nothing boots for it. */
export async function preflight(dom0: Dom0, { qube, call, pillar, ...known }: Expected): Promise<void> {
  const files = dom0.filesForQubes;
  const modules = await findModules(files);
  const isTreesOwn = (folder: ModuleFolder, name: string): boolean =>
    modules[folder].some(({ family }) => name.startsWith(`${family}.`));
  if (!isTreesOwn('_modules', call.fn)) bindCall(lookUp(dom0.context.functions, 'function', call.fn), call);
  const state = namedState(call);
  if (state && !isTreesOwn('_states', state)) lookUp(dom0.context.states, 'state', state);
  const tops = known.prediction ? undefined : namedTops(call, dom0.context);
  const predict = tops && topPredictor({ ...dom0.context, emit: () => undefined }, tops);
  const prediction = known.prediction ?? (await predict?.({ id: qube.name, pillar: () => Promise.resolve(pillar) }));
  if (prediction?.error) throw prediction.error;
  if ((await getFeature(dom0.context.dom0!.qubes!, qube.name, 'os', { withTemplate: true })) === 'Windows') {
    throw new QctlError('it runs Windows, and only a qube with python3 can be configured');
  }

  const { context, read } = standIn({ ...dom0.context, files }, qube.name, pillar, () => undefined);
  const assignments = call.keywords.has('whitelist') ? [] : (prediction?.assignments ?? namedSls(call, context));
  const problems = new Problems(context);
  await gatherHigh(context, assignments, problems, readWithoutRunning);
  if (!read.has('machine')) problems.throwIfAny();
}
