import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { describeError } from '../../base/diagnostics/format.ts';
import { PyDict } from '../../base/python/dict.ts';
import { fnmatch } from '../../base/python/fnmatch.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import type { Chunk } from '../../engine/compile/compile.ts';
import type { Context } from '../../engine/context/context.ts';
import { assignedStates } from '../../engine/top/assign.ts';
import { highstateChunks } from '../../modules/state/functions/request.ts';
import { TargetRecord } from '../report/target-record.ts';
import { DOM0 } from '../run/events.ts';
import type { QubesPass } from '../run/passes.ts';
import { passesOfProvision, type Provision } from '../run/provision.ts';
import type { Run } from '../run/run.ts';
import type { Inventory } from './inventory.ts';
import { planQubes, type QubesPlan } from './plan.ts';
import { topPredictor, type Prediction } from './predict.ts';

export interface PlannedQube {
  readonly name: string;
  /** What the tops assign for sure. */
  readonly states: readonly string[];
  /** False where its own grains may bring more, or show that there is nothing to do. */
  readonly certain: boolean;
  /** dom0's part makes it first. */
  readonly isNew: boolean;
  /** Under `--changed`, what differs. With nothing, it starts only if its template changes. */
  readonly changed?: readonly string[];
  readonly waitsFor: readonly string[];
  /** The halted qubes that would start for it: itself, and the netvms of one that exists. */
  readonly starts: readonly string[];
}

export interface ProvisionPlan {
  readonly dom0: readonly string[];
  /** Each comes after those that it waits for. */
  readonly qubes: readonly PlannedQube[];
  readonly last: readonly string[];
}

const assigned = ({ assignments, certain }: Prediction): Pick<PlannedQube, 'states' | 'certain'> => ({
  states: assignments.map(({ sls }) => sls),
  certain,
});

/** The values of a key at any depth of a state's arguments, which `qvm.vm` nests under its actions. */
function valuesOf(data: Value, key: string): Value[] {
  if (Array.isArray(data)) return data.flatMap((item) => valuesOf(item, key));
  return data instanceof PyDict
    ? [...data].flatMap(([name, item]) => (name === key ? [item] : valuesOf(item, key)))
    : [];
}

function createsItsQube({ state, fun, low }: Chunk): boolean {
  return state === 'qvm' && ['present', 'clone'].some((action) => fun === action || (fun === 'vm' && low.has(action)));
}

async function newQubes(dom0: Context, { tops, selection }: QubesPass, inventory: Inventory): Promise<PlannedQube[]> {
  const chunks = (await highstateChunks(dom0, { topFiles: tops?.topFiles })) ?? [];
  const made = new Set(chunks.filter(createsItsQube).map(({ name }) => str(name)));
  const predict = topPredictor(dom0, tops);
  const planned: PlannedQube[] = [];
  for (const name of made) {
    const among = (globs: readonly string[]): boolean => globs.some((glob) => fnmatch(name, glob));
    if (inventory.qubes.has(name) || !among(selection.targets ?? ['*']) || among(selection.exclude ?? [])) continue;
    // qubesd knows nothing of it yet, so it has no pillar.
    const pillar = (): Promise<PyDict> => Promise.reject(new QctlError(`${name} does not exist yet`));
    const found = await predict({ id: name, pillar }).catch(() => ({ assignments: [], certain: false }));
    if (found.certain && found.assignments.length === 0) continue;
    const own = chunks.filter((chunk) => chunk.state === 'qvm' && chunk.name === name);
    const links = own.flatMap(({ low }) => [...valuesOf(low, 'template'), ...valuesOf(low, 'netvm')]);
    const waitsFor = [...new Set(links.filter((link) => typeof link === 'string'))];
    planned.push({ name, ...assigned(found), isNew: true, waitsFor, starts: [name] });
  }
  return planned;
}

async function existingQubes(
  dom0: Context,
  { tops }: QubesPass,
  { jobs, inventory }: QubesPlan,
): Promise<PlannedQube[]> {
  const predict = topPredictor(dom0, tops);
  const planned: PlannedQube[] = [];
  for (const { qube, record, templates, netvms, differences } of jobs) {
    const { name } = qube;
    const found = await predict({ id: name, pillar: () => record.pillar(dom0) });
    const needed = [name, ...(await inventory.chain(name, 'netvm'))];
    const starts = needed.filter((each) => inventory.qubes.get(each)?.state === 'Halted');
    planned.push({
      name,
      ...assigned(found),
      isNew: false,
      ...(differences && { changed: differences }),
      waitsFor: [...templates, ...netvms],
      starts,
    });
  }
  return planned;
}

function inOrder(qubes: readonly PlannedQube[]): PlannedQube[] {
  const left = new Map(qubes.map((qube) => [qube.name, qube]));
  const ordered = new Map<string, PlannedQube>();
  function place(name: string): void {
    const qube = left.get(name);
    if (!qube) return;
    left.delete(name);
    qube.waitsFor.forEach(place);
    ordered.set(name, { ...qube, waitsFor: qube.waitsFor.filter((other) => ordered.has(other)) });
  }
  for (const { name } of qubes) place(name);
  return [...ordered.values()];
}

/** What `provision` would do. It renders dom0's part to find the qubes that this would make, and runs no state. */
export async function planProvision(run: Run, request: Provision): Promise<ProvisionPlan> {
  const { first, qubes: pass } = await passesOfProvision(run, request);
  const record = new TargetRecord(DOM0, pass.call, run);
  const last = request.lastPass ?? [];
  try {
    const [{ context }, plan] = [await run.dom0(), await planQubes(run, pass)];
    const qubes = await existingQubes(context, pass, plan);
    if (!first) return { dom0: [], qubes: inOrder(qubes), last };
    const { secrets, emit } = record;
    const dom0 = { ...context, pillar: await record.pillar(context), secrets, emit, test: true };
    const states = (await assignedStates(dom0, pass.tops)).map(({ sls }) => sls);
    return { dom0: states, qubes: inOrder([...qubes, ...(await newQubes(dom0, pass, plan.inventory))]), last };
  } catch (error) {
    throw new QctlError(record.secrets.mask(describeError(error)));
  }
}
