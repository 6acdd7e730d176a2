import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { describeError } from '../../base/diagnostics/format.ts';
import { str } from '../../base/python/repr.ts';
import type { Chunk } from '../../engine/compile/compile.ts';
import { keywordsOf } from '../../engine/context/pairs.ts';
import { highstateChunks } from '../../modules/state/functions/request.ts';
import { TargetRecord } from '../report/target-record.ts';
import { DOM0 } from '../run/events.ts';
import type { QubesPass } from '../run/passes.ts';
import type { Run } from '../run/run.ts';
import { Inventory } from './inventory.ts';
import { sourcesOf } from './rebuild-sources.ts';
import { existingTargets } from './select.ts';

export interface RebuildPlan {
  /** Each template that is made again, with the template that it is cloned from. */
  readonly sources: ReadonlyMap<string, string>;
  /** The formula's other clones, each with why it is left as it is. */
  readonly kept: ReadonlyMap<string, string>;
}

function sourceIn({ state, fun, low }: Chunk): string | undefined {
  const args = fun === 'clone' ? low : fun === 'vm' ? keywordsOf([low.get('clone') ?? []].flat()) : undefined;
  const source = state === 'qvm' ? args?.get('source') : undefined;
  return source === undefined || source === null ? undefined : str(source);
}

async function dom0Chunks(run: Run, { call, tops }: QubesPass): Promise<readonly Chunk[]> {
  const record = new TargetRecord(DOM0, call, run);
  try {
    const { context } = await run.dom0();
    const dom0 = { ...context, pillar: await record.pillar(context), secrets: record.secrets, emit() {}, test: true };
    return (await highstateChunks(dom0, { topFiles: tops?.topFiles })) ?? [];
  } catch (error) {
    throw new QctlError(record.secrets.mask(describeError(error)));
  }
}

/** Finds the selected templates that dom0's part clones and that exist already. It runs no state. */
export async function planRebuild(run: Run, pass: QubesPass): Promise<RebuildPlan> {
  const [chunks, inventory] = [await dom0Chunks(run, pass), await Inventory.read(run.admin)];
  const selected = await existingTargets(inventory, pass.selection);
  const [sources, kept] = [new Map<string, string>(), new Map<string, string>()];
  for (const chunk of chunks) {
    const [name, source] = [str(chunk.name), sourceIn(chunk)];
    if (!source || !selected.includes(name) || sources.has(name)) continue;
    // A source that is missing may be one that dom0's part installs.
    const isTemplate = (qube: string): boolean => (inventory.qubes.get(qube)?.klass ?? 'TemplateVM') === 'TemplateVM';
    if (!isTemplate(name)) kept.set(name, "it is no template, and may hold a user's data");
    else if (!isTemplate(source)) kept.set(name, `its source ${source} is no template`);
    else sources.set(name, source);
  }
  const circular = [...sources.keys()].find((name) => sourcesOf(sources, name).includes(name));
  if (circular) throw new QctlError(`${circular} cannot be rebuilt: it is its own source`);
  return { sources, kept };
}
