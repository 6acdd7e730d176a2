import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { isListening, ORDERING, type Requisite, type StateNode } from './requisites.ts';

const LONGEST_PATH_SHOWN = 20;

export interface Cycle extends Diagnostic {
  readonly length: number;
}

/** A state's turn. A trial is the dry run that tells a `prereq` whether the state is about to change. */
export interface Step {
  readonly node: StateNode;
  readonly trial: boolean;
  /** Set where the state waits, through others, for itself. */
  cycle?: Cycle;
}

/** A step that waits for others, and the requisite by which it waits for the current one. */
interface Waiting {
  readonly step: Step;
  readonly needs: Iterator<Need, unknown>;
  through?: Requisite;
}

type Need = readonly [Requisite, StateNode];

const FOLLOWED: readonly Requisite[] = [...ORDERING, 'prerequired'];

function needsOf({ node, trial }: Step): Need[] {
  const needs: Need[] = [];
  if (node.missing.some(({ requisite }) => !isListening(requisite))) return needs;
  (trial ? ORDERING : FOLLOWED).forEach((requisite) =>
    node.targets[requisite]?.forEach((target) => needs.push([requisite, target])),
  );
  return needs;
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
export function schedule(wanted: readonly StateNode[]): Step[] {
  const order: Step[] = [];
  const steps = { real: new Map<StateNode, Step>(), trial: new Map<StateNode, Step>() };
  const path: Waiting[] = [];
  const depths = new Map<Step, number>();

  function visit(node: StateNode, trial: boolean): void {
    const known = trial ? steps.trial : steps.real;
    const seen = known.get(node);
    if (!seen) {
      const step = { node, trial };
      known.set(node, step);
      depths.set(step, path.length);
      path.push({ step, needs: needsOf(step).values() });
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
        visit(next.value[1], waiting.through === 'prereq');
      }
    }
  }
  return order;
}

export function cyclesIn(steps: readonly Step[]): Cycle[] {
  return [...new Set(steps.flatMap((step) => step.cycle ?? []))];
}
