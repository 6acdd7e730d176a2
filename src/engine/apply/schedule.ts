import type { Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { isListening, ORDERING, type Requisite, type StateNode } from './requisites.ts';

const LONGEST_PATH_SHOWN = 20;

export interface Cycle extends Diagnostic {
  readonly length: number;
}

/** A state's turn. A trial is the dry run that tells a `prereq` whether the state is about to change. */
export interface ScheduledState {
  readonly node: StateNode;
  readonly trial: boolean;
  /** Set where the state waits, through others, for itself. */
  cycle?: Cycle;
}

/** A step that waits for others, and the requisite by which it waits for the current one. */
interface Waiting {
  readonly step: ScheduledState;
  readonly needs: Iterator<Need, unknown>;
  /** For a trial: the states whose `prereq` waits for it. */
  readonly asking: ReadonlySet<StateNode>;
  through?: Requisite;
}

type Need = readonly [through: Requisite, node: StateNode, trial: boolean];

const FOLLOWED: readonly Requisite[] = [...ORDERING, 'prerequired'];

/** Whether a state must run after one of these. What has its turn already runs before them. */
function waitsFor(node: StateNode, others: ReadonlySet<StateNode>, hasTurn: (node: StateNode) => boolean): boolean {
  const reached = new Set([node]);
  for (const next of reached) {
    if (others.has(next)) return true;
    if (hasTurn(next)) continue;
    for (const requisite of FOLLOWED)
      if (requisite !== 'prereq') next.targets[requisite]?.forEach((target) => reached.add(target));
  }
  return false;
}

/** A trial comes before the states that are `asking` for it. So what has to wait for those is only tried too. */
function needsOf(
  { node, trial }: ScheduledState,
  asking: ReadonlySet<StateNode>,
  hasTurn: (node: StateNode) => boolean,
): Need[] {
  if (node.missing.some(({ requisite }) => !isListening(requisite))) return [];
  return (trial ? ORDERING : FOLLOWED).flatMap((requisite) =>
    (node.targets[requisite] ?? [])
      .filter((target) => requisite === 'prereq' || !asking.has(target))
      .map((target): Need => [
        requisite,
        target,
        requisite === 'prereq' || (trial && waitsFor(target, asking, hasTurn)),
      ]),
  );
}

function cycleOf(path: readonly Waiting[]): Cycle {
  const label = ({ step }: Waiting): string => `${step.node.chunk.state}: ${step.node.chunk.id}`;
  const hops = path.slice(0, LONGEST_PATH_SHOWN).map((waiting) => `${label(waiting)} -(${waiting.through})->`);
  const leftOut = path.length > hops.length ? [`${path.length - hops.length} more ->`] : [];
  const { step, through = 'require' } = path[0]!;
  return {
    length: path.length,
    message: `requisites form a cycle: ${[...hops, ...leftOut, label(path[0]!)].join(' ')}`,
    location: step.node.chunk.low.originOf(through) ?? step.node.chunk.location,
    hint: 'Remove one of these requisites.',
  };
}

/** The order of the run: the wanted states in turn, each after all that it needs. The walk keeps its own stack. */
export function schedule(wanted: readonly StateNode[]): ScheduledState[] {
  const order: ScheduledState[] = [];
  const steps = { real: new Map<StateNode, ScheduledState>(), trial: new Map<StateNode, ScheduledState>() };
  const path: Waiting[] = [];
  const depths = new Map<ScheduledState, number>();
  const hasTurn = (node: StateNode): boolean => steps.real.has(node) && !depths.has(steps.real.get(node)!);

  function visit(node: StateNode, trial: boolean): void {
    const known = trial ? steps.trial : steps.real;
    const seen = known.get(node);
    if (!seen) {
      const step = { node, trial };
      known.set(node, step);
      depths.set(step, path.length);
      const asking = new Set(trial ? [...(path.at(-1)?.asking ?? []), ...(node.targets.prerequired ?? [])] : []);
      path.push({ step, asking, needs: needsOf(step, asking, hasTurn).values() });
    } else if (depths.has(seen) && !path.at(-1)?.step.cycle) {
      const members = path.slice(depths.get(seen));
      const cycle = cycleOf(members);
      for (const { step } of members) step.cycle ??= cycle;
    }
  }

  for (const node of wanted) {
    visit(node, false);
    for (let waiting = path.at(-1); waiting; waiting = path.at(-1)) {
      const next = waiting.needs.next();
      if (next.done) {
        depths.delete(waiting.step);
        order.push(path.pop()!.step);
      } else {
        waiting.through = next.value[0];
        visit(next.value[1], next.value[2]);
      }
    }
  }
  return order;
}

export function cyclesIn(steps: readonly ScheduledState[]): Cycle[] {
  return [...new Set(steps.flatMap((step) => step.cycle ?? []))];
}
