import { truthy } from '../../base/python/compare.ts';
import { PyDict } from '../../base/python/dict.ts';
import type { Value } from '../../base/python/value.ts';
import type { Settings } from '../../base/settings/settings.ts';
import { argumentOf, type Call } from '../../engine/context/call.ts';
import type { Context } from '../../engine/context/context.ts';
import type { Effect, FunctionDefinition } from '../../engine/context/define-function.ts';
import { takeDryRun } from '../../engine/context/dry-run.ts';
import type { PillarRequest } from '../../engine/context/pillar-request.ts';
import { addressOf } from '../../engine/fileserver/address.ts';
import type { TopOptions } from '../../engine/top/assign.ts';
import type { Assignment } from '../../engine/top/assignment.ts';
import { builtInFunctions } from '../modules/catalogues.ts';

// What dom0 must know of a call before it runs, from the function's declaration.

const declarationOf = ({ fn }: Call): FunctionDefinition | undefined => builtInFunctions.get(fn);

/** What the call gives for an argument that its function declares. */
function given(call: Call, name: string): Value | undefined {
  const declaration = declarationOf(call);
  return declaration && name in declaration.args ? argumentOf(declaration, call, name) : undefined;
}

function textOf(call: Call, name: string): string | undefined {
  const value = given(call, name);
  return typeof value === 'string' ? value : undefined;
}

/** A tree's own function is loaded only where it runs, so here it is taken to change the machine. */
export const effectOf = (call: Call): Effect => declarationOf(call)?.effect ?? 'changes';

export const appliesStates = (call: Call): boolean => effectOf(call) === 'states';

/** The call answers with a report of states. `state.low` applies one, but answers with its bare result. */
export const reportsStates = (call: Call): boolean => declarationOf(call)?.outputter === 'highstate';

/** The only calls whose answer shows secrets. */
export const showsPillar = (call: Call): boolean => declarationOf(call)?.pillar === 'shown';

export const usesPillar = (call: Call): boolean => declarationOf(call)?.pillar !== 'unused';

/** The call's own arguments ask for a dry run, in whatever spelling. */
export function asksForDryRun(call: Call): boolean {
  const declaration = declarationOf(call);
  if (!declaration) return false;
  return takeDryRun(call.fn, declaration, call.keywords).test === true || truthy(given(call, 'test'));
}

/** A run of states that is a dry one on every target, whatever their grains and pillars say. */
export function isDryRun(call: Call, settings: Settings): boolean {
  if (!appliesStates(call)) return false;
  try {
    return asksForDryRun(call) || (settings.flag('test') && (given(call, 'test') ?? null) === null);
  } catch {
    // The call itself reports an argument that is wrong.
    return false;
  }
}

/** The SLS files that the call names to be applied or shown. */
export function namedSls(call: Call, fallback: Pick<Context, 'saltenv'>): Assignment[] {
  const needsThem = appliesStates(call) || declarationOf(call)?.compilesSls;
  const mods = needsThem ? declarationOf(call)?.args.mods?.read(given(call, 'mods')) : undefined;
  const saltenv = textOf(call, 'saltenv') ?? fallback.saltenv;
  return ((mods ?? []) as string[]).map((sls) => ({ sls, saltenv }));
}

/** The top files that the call names to be applied. */
export function namedTops(call: Call, fallback: Pick<Context, 'saltenv' | 'settings'>): TopOptions | undefined {
  const paths = declarationOf(call)?.args.topfn?.read(given(call, 'topfn')) as string[] | undefined;
  const only = textOf(call, 'saltenv') ?? fallback.settings.string('saltenv');
  const saltenv = only ?? fallback.saltenv;
  return paths && { saltenv: only, topFiles: paths.map((path) => addressOf(path, saltenv)) };
}

/** The one state that the call names to be applied. */
export const namedState = (call: Call): string | undefined => (appliesStates(call) ? textOf(call, 'fun') : undefined);

/** How the call reads the tops, if it applies what they assign and nothing else. */
export function topsOf(call: Call): TopOptions | undefined {
  const isHighstate = declarationOf(call)?.appliesTops && given(call, 'mods') === undefined;
  return isHighstate ? { saltenv: textOf(call, 'saltenv') } : undefined;
}

/** The `pillarenv=` and `pillar=` of a call. The function itself refuses values of another type. */
export function pillarRequestOf(call: Call, settings: Settings): PillarRequest {
  if (!declarationOf(call)?.args.pillarenv) return {};
  const followed = settings.flag('pillarenv_from_saltenv') ? textOf(call, 'saltenv') : undefined;
  const override = given(call, 'pillar');
  return {
    pillarenv: textOf(call, 'pillarenv') ?? followed,
    override: override instanceof PyDict ? override : undefined,
    encrypted: textOf(call, 'pillar_enc') === 'gpg',
  };
}

/** A worker's pillar has `pillar=` in it already. Merged twice, its lists could double. */
export function withoutOverride(call: Call): Call {
  if (showsPillar(call) || !declarationOf(call)?.args.pillarenv || !(given(call, 'pillar') instanceof PyDict))
    return call;
  return { ...call, keywords: new PyDict([...call.keywords].filter(([key]) => key !== 'pillar')) };
}
