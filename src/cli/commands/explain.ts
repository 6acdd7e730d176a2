import { explainConfig } from '../../authoring/explain/config.ts';
import { formatExplanations, type Explanation } from '../../authoring/explain/explanation.ts';
import { explainPillar } from '../../authoring/explain/pillar.ts';
import { explainPolicy } from '../../authoring/explain/policy.ts';
import { explainState } from '../../authoring/explain/state.ts';
import { explainTop } from '../../authoring/explain/top.ts';
import { locateSls } from '../../authoring/preview/named-sls.ts';
import type { PreviewTarget } from '../../authoring/preview/preview.ts';
import { topOf, topsFor } from '../../authoring/preview/tops.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { UsageError, type CommandLine } from '../command-line.ts';
import { withPreview, type WithPreview } from '../with-preview.ts';

const USAGE =
  'Write: explain config KEY, explain top QUBE, explain pillar KEY, explain changed QUBE, explain state ID [SLS] or explain policy SERVICE SOURCE TARGET.';

async function chosen({ preview }: WithPreview, names: readonly string[]): Promise<PreviewTarget[]> {
  if (names.length === 0) return [await preview.local()];
  const targets: PreviewTarget[] = [];
  for (const name of await preview.select(names)) targets.push(await preview.target(name));
  return targets;
}

async function ofState(given: WithPreview, id: string, sls: string | undefined): Promise<Explanation[]> {
  const { preview, targets } = given;
  if (sls === undefined) return explainState(preview, await topsFor(preview, targets), id, targets.length > 0);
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
  if (more.length > Number(kind === 'state')) throw new UsageError(`explain ${kind} got too many arguments`, USAGE);
  if (kind === 'changed') {
    const named = key === undefined ? targets : [key, ...targets];
    if (named.length === 0) throw new UsageError('explain changed needs a qube', USAGE);
    const { explainChanged } = await import('../../authoring/explain/changed.ts');
    return explainChanged(given, await preview.select(named), preview.options);
  }
  if (kind === 'top') {
    const named = await chosen(given, key === undefined ? targets : [key, ...targets]);
    return Promise.all(named.map(async (target) => explainTop(await topOf(target))));
  }
  if (key === undefined) throw new UsageError(`explain ${kind} needs ${kind === 'state' ? 'an ID' : 'a key'}`, USAGE);
  if (kind === 'state') return ofState(given, key, more[0]);
  if (kind === 'pillar') return (await chosen(given, targets)).map((target) => explainPillar(preview, target, key));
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
