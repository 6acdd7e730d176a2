import { explainConfig } from '../../authoring/explain/config.ts';
import { formatExplanations, type Explanation } from '../../authoring/explain/explanation.ts';
import { topWithState } from '../../authoring/explain/not-enabled.ts';
import { explainPillar } from '../../authoring/explain/pillar.ts';
import { explainPolicy } from '../../authoring/explain/policy.ts';
import { explainState } from '../../authoring/explain/state.ts';
import { explainTop } from '../../authoring/explain/top.ts';
import { formulaTops, topsNamed, type FormulaTop } from '../../authoring/preview/formula-tops.ts';
import { locateSls } from '../../authoring/preview/named-sls.ts';
import type { PreviewTarget } from '../../authoring/preview/preview.ts';
import { topOf, topsFor } from '../../authoring/preview/tops.ts';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { findSls } from '../../engine/sls/names.ts';
import { UsageError, type CommandLine } from '../command-line.ts';
import { withPreview, type WithPreview } from '../with-preview.ts';

const USAGE =
  'Write: explain config KEY, explain top QUBE [FORMULA], explain pillar KEY, explain changed QUBE, explain state ID [SLS|FORMULA] or explain policy SERVICE SOURCE TARGET.';

async function chosen({ preview }: WithPreview, names: readonly string[]): Promise<PreviewTarget[]> {
  if (names.length === 0) return [await preview.local()];
  const targets: PreviewTarget[] = [];
  for (const name of await preview.select(names)) targets.push(await preview.target(name));
  return targets;
}

async function formulaNamed({ preview }: WithPreview, word: string): Promise<FormulaTop[] | undefined> {
  return topsNamed(await formulaTops((await preview.local()).context), word);
}

/** `top QUBE`, `top QUBE FORMULA`, or `top FORMULA` where qubesd has no qube of that name. */
async function ofTop(given: WithPreview, key: string | undefined, second: string | undefined): Promise<Explanation[]> {
  const { preview, targets } = given;
  const isAlone = second === undefined && key !== undefined && preview.inventory?.qubes.has(key) === false;
  const word = isAlone ? key : second;
  const formula = word === undefined ? undefined : await formulaNamed(given, word);
  if (second !== undefined && !formula)
    throw new QctlError(`there is no formula '${second}'`, {
      hint: 'A formula has a top file: NAME.top or NAME/init.top.',
    });
  const names = key === undefined || (isAlone && formula) ? targets : [key, ...targets];
  const tops = formula
    ? await topsFor(preview, names, formula)
    : await Promise.all((await chosen(given, names)).map((target) => topOf(target)));
  const matched = tops.filter(({ entries }) => entries.some(({ matched }) => matched !== false));
  const explanations: Explanation[] = [];
  for (const top of names.length === 0 && matched.length > 0 ? matched : tops)
    explanations.push(await explainTop(top, formula && word));
  return explanations;
}

async function ofState(given: WithPreview, id: string, sls: string | undefined): Promise<Explanation[]> {
  const { preview, targets } = given;
  const inAll = targets.length > 0;
  if (sls === undefined)
    return explainState(preview, await topsFor(preview, targets), id, inAll, () => topWithState(preview, targets, id));
  const formula = await formulaNamed(given, sls);
  if (formula) {
    const runs = await topsFor(preview, targets, formula);
    const { context } = await preview.local();
    const isSlsToo = await findSls(context, formula[0]!.saltenv, formula[0]!.name);
    const found = await explainState(preview, runs, id, inAll).catch((error: unknown) => {
      if (!isSlsToo || !(error instanceof QctlError)) throw error;
    });
    if (found) return found;
  }
  const runs = (await chosen(given, targets)).map(async (target) => {
    const files = await Promise.all(sls.split(',').map((name) => locateSls(target.context, name)));
    return { target, assignments: files.flat() };
  });
  return explainState(preview, await Promise.all(runs), id, true);
}

function ofPolicy({ preview, words, targets }: WithPreview): Promise<Explanation> {
  const [, service, source, target, ...more] = words;
  if (!service || !source || target === undefined || more.length + targets.length > 0)
    throw new UsageError(
      'explain policy takes a service, a source and a target',
      'Write: explain policy SERVICE[+ARG] SOURCE TARGET',
    );
  return explainPolicy(preview, { service, source, target: target || '@default' });
}

async function explanations(given: WithPreview): Promise<Explanation[]> {
  const { preview, site, targets, words } = given;
  const [kind = '', key, ...more] = words;
  const kinds = ['config', 'top', 'pillar', 'state', 'policy', 'changed'];
  if (!kinds.includes(kind))
    throw new UsageError(kind ? `qctl cannot explain '${kind}'` : 'explain what?', didYouMean(kind, kinds) ?? USAGE);
  if (kind === 'policy') return [await ofPolicy(given)];
  if (more.length > Number(kind === 'state' || kind === 'top'))
    throw new UsageError(`explain ${kind} got too many arguments`, USAGE);
  if (kind === 'changed') {
    const named = key === undefined ? targets : [key, ...targets];
    if (named.length === 0) throw new UsageError('explain changed needs a qube', USAGE);
    const { explainChanged } = await import('../../authoring/explain/changed.ts');
    return explainChanged(given, await preview.select(named), preview.options);
  }
  if (kind === 'top') return ofTop(given, key, more[0]);
  if (key === undefined) throw new UsageError(`explain ${kind} needs ${kind === 'state' ? 'an ID' : 'a key'}`, USAGE);
  if (kind === 'state') return ofState(given, key, more[0]);
  if (kind === 'pillar')
    return Promise.all((await chosen(given, targets)).map((target) => explainPillar(preview, target, key)));
  if (targets.length > 0)
    throw new UsageError('--targets does not apply to explain config', "The settings are dom0's.");
  return [explainConfig(preview, site, key)];
}

export const errorDocument = (): [] => [];

export function run(line: CommandLine): Promise<number> {
  return withPreview(line, async (given) => {
    process.stdout.write(formatExplanations(await explanations(given), given.asJson, given.preview.secrets));
    return 0;
  });
}
