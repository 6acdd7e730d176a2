import { diagnosticsOf, type Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import { ACTIONS } from '../../dom0/modules/qvm/states/actions.ts';
import { checkArguments, definitionOf } from '../../engine/apply/check.ts';
import { functionOf } from '../../engine/apply/chunk-index.ts';
import type { Chunk } from '../../engine/compile/compile.ts';
import type { Context } from '../../engine/context/context.ts';
import { keywordsOf } from '../../engine/context/pairs.ts';
import { ownArguments } from '../../engine/context/runner-args.ts';
import type { ReportFinding } from './findings.ts';

/** The arguments under one key, as a state of their own. Nothing where bare words stand for some of them. */
function nested(chunk: Chunk, key: string, fun: string): Chunk[] {
  const items = [chunk.low.get(key) ?? []].flat();
  if (!chunk.low.has(key) || !items.every((item) => item instanceof PyDict)) return [];
  return [{ ...chunk, fun, low: keywordsOf(items), location: chunk.low.originOf(key) ?? chunk.location }];
}

function innerStates(chunk: Chunk, report: ReportFinding): Chunk[] {
  if (functionOf(chunk) === 'qvm.prefs') return nested(chunk, 'set', 'prefs');
  if (functionOf(chunk) !== 'qvm.vm') return [];
  const actions = Object.keys(ACTIONS);
  const order = chunk.low.get('actions');
  const listed = Array.isArray(order) ? order.map((item) => (item instanceof PyDict ? item.keys()[0] : item)) : actions;
  for (const key of ownArguments(chunk.low).keys().map(str)) {
    if (key === 'actions') continue;
    const location = chunk.low.originOf(key) ?? chunk.location;
    if (!actions.includes(key)) {
      report('error', { message: `qvm.vm has no action '${key}'`, location, hint: didYouMean(key, actions) });
    } else if (!listed.includes(key)) {
      report('error', { message: `qvm.vm: '${key}' is not among its 'actions'`, location, hint: 'Add it there.' });
    }
  }
  return actions.flatMap((action) => nested(chunk, action, action));
}

/** The state itself, and each that is nested in it. */
export const withInnerStates = (chunk: Chunk): Chunk[] => [
  chunk,
  ...innerStates(chunk, () => undefined).flatMap(withInnerStates),
];

/** Whether the state exists and takes these arguments, those nested in `qvm.vm` included. */
export function lintArguments({ states }: Pick<Context, 'states'>, chunk: Chunk, report: ReportFinding): void {
  const { errors, warnings } = checkArguments(chunk, { states, inDom0: true });
  for (const error of errors) report('error', error);
  for (const warning of warnings) report('warning', warning);
  for (const inner of innerStates(chunk, report)) lintArguments({ states }, inner, report);
}

/** Why a state that exists cannot run on this target. */
export function misdirected({ states, dom0 }: Context, chunk: Chunk): readonly Diagnostic[] {
  try {
    if (states.get(functionOf(chunk))) definitionOf(chunk, { states, inDom0: dom0 !== undefined });
    return [];
  } catch (error) {
    return diagnosticsOf(error);
  }
}
