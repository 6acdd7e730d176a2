import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { merge } from '../../../base/merge.ts';
import { equals } from '../../../base/python/compare.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { str } from '../../../base/python/repr.ts';
import type { Value } from '../../../base/python/value.ts';
import { compileHigh, renderHigh, type Chunk } from '../../../engine/compile/compile.ts';
import { appendSection } from '../../../engine/compile/high.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import { commaList, splitCommas } from '../../../engine/context/comma-list.ts';
import type { Context } from '../../../engine/context/context.ts';
import { testArg } from '../../../engine/context/dry-run.ts';
import { Memo } from '../../../engine/context/memo.ts';
import { pillarEncArg, pillarRequests } from '../../../engine/context/pillar-request.ts';
import { decrypt } from '../../../engine/sls/decrypt.ts';
import { assignedStates, type TopOptions } from '../../../engine/top/assign.ts';
import type { Assignment } from '../../../engine/top/assignment.ts';

export const modsArg = commaList('The SLS files, by their dotted names. Globs are allowed.');

export const excludeArg = arg.custom(
  'SLS names with commas between them, or a list',
  "SLS files to leave out. A list may also hold entries such as `{'id': 'ID'}` and `{'sls': 'NAME'}`.",
  (value): Value[] => (Array.isArray(value) ? value : value instanceof PyDict ? [value] : splitCommas(str(value))),
);

/** The arguments of every function that renders states. */
export const requestArgs = {
  test: testArg,
  queue: arg.value('Accepted for compatibility. The lock on each target decides whether a run waits.'),
  saltenv: arg.string('The environment to read the states from.'),
  pillarenv: arg.string('Read the pillar from this environment alone.'),
  pillar: arg.dict('Pillar values for this run. They win over the pillar files.'),
  concurrent: arg.value('Accepted for compatibility. The lock on each target decides whether a run waits.'),
  localconfig: arg.unsupported('Give other settings with --config-dir.', null),
  pillar_enc: pillarEncArg,
};

export type RequestArgs = Partial<ArgValues<typeof requestArgs>>;

async function pillarFor(context: Context, pillarenv: string | undefined, args: RequestArgs): Promise<PyDict> {
  const [override, encrypted] = [args.pillar, args.pillar_enc !== undefined];
  if (pillarenv === undefined && !override) return context.pillar;
  if (context.dom0) {
    const inHand = pillarRequests.get(context.pillar);
    const fits = inHand && inHand.pillarenv === pillarenv && equals(inHand.override ?? null, override ?? null);
    return fits
      ? context.pillar
      : context.dom0.renderPillar(context, { qube: inHand?.qube, pillarenv, override, encrypted });
  }
  // A worker has no pillar files. The coordinator has applied the command line's arguments for it.
  if (override && encrypted) await decrypt(context, override);
  const mergeLists = context.settings.flag('pillar_merge_lists');
  return override ? merge(context.pillar, override, { mergeLists }) : context.pillar;
}

/** The context for one call: its environment, its pillar and whether it is a dry run. */
export async function requestContext(context: Context, args: RequestArgs): Promise<Context> {
  const { saltenv } = args;
  const test = context.test || args.test === true;
  if (saltenv !== undefined && context.settings.flag('lock_saltenv') && saltenv !== context.settings.get('saltenv')) {
    const location = context.settings.values.originOf('lock_saltenv');
    throw new QctlError('lock_saltenv is enabled, saltenv cannot be changed', { location });
  }
  const pillarenv = args.pillarenv ?? (context.settings.flag('pillarenv_from_saltenv') ? saltenv : undefined);
  return {
    ...context,
    settings: context.settings.with({ saltenv, pillarenv, test }),
    pillar: await pillarFor(context, pillarenv, args),
    saltenv: saltenv ?? context.saltenv,
    test,
  };
}

/** The high data of the named SLS files. */
export function slsHigh(context: Context, mods: readonly string[]): Promise<PyDict> {
  if (mods.length === 0) throw new QctlError('no SLS is named', { hint: 'Name one, as in mail or mail.client.' });
  const { saltenv } = context;
  const assignments = mods.map((sls) => ({ saltenv, sls }));
  return renderHigh({ ...context, settings: context.settings.with({ saltenv }) }, assignments);
}

/** What the tops assign, from the call's environment alone if it has one. */
export function topAssignments(context: Context, topFiles?: TopOptions['topFiles']): Promise<Assignment[]> {
  return assignedStates(context, { saltenv: context.settings.string('saltenv'), topFiles });
}

function compileWithout(context: Context, high: PyDict, exclude: readonly Value[] = []): Chunk[] {
  appendSection(high, '__exclude__', exclude);
  return compileHigh(context, high);
}

export async function slsChunks(
  context: Context,
  mods: readonly string[],
  exclude?: readonly Value[],
): Promise<Chunk[]> {
  return compileWithout(context, await slsHigh(context, mods), exclude);
}

export interface HighstateOptions extends Pick<TopOptions, 'topFiles'> {
  readonly exclude?: readonly Value[];
  /** Of what the tops assign, keep only these. */
  readonly whitelist?: readonly string[];
}

/** Nothing where no top assigns anything to the target. */
export async function highstateChunks(context: Context, options: HighstateOptions = {}): Promise<Chunk[] | undefined> {
  const forTops = context.files.forTops?.();
  const assigned = await topAssignments(
    forTops ? { ...context, files: forTops, memo: new Memo() } : context,
    options.topFiles,
  );
  const wanted = assigned.filter(({ sls }) => !options.whitelist?.length || options.whitelist.includes(sls));
  return wanted.length > 0 ? compileWithout(context, await renderHigh(context, wanted), options.exclude) : undefined;
}
