import { str } from '../../base/python/repr.ts';
import type { StateContext } from '../../engine/context/define-state.ts';
import type { Plan } from '../../engine/context/plan.ts';
import type { Host } from '../../engine/host/host.ts';
import { textsIn } from '../../language/secrets/texts.ts';
import { moduleCalls } from '../../modules/module/states/calls.ts';
import { expandHome } from '../../system/files/paths.ts';
import { builtInFunctions, builtInStates } from '../modules/catalogues.ts';
import type { Draft } from './draft.ts';

/** A state, and the way to plan it anew. */
export interface Rehearsal {
  readonly context: StateContext;
  readonly plan: (context: StateContext) => Plan | Promise<Plan>;
}

/** These change nothing but files, and those only through their `Host`. */
const ONLY_FILES = /^(file\.(?!accumulated$)|ini\.|cp\.get_)/;

const nameOf = ({ state: { low } }: StateContext): string =>
  `${str(low.get('state') ?? '')}.${str(low.get('fun') ?? '')}`;

function canRehearse(context: StateContext): boolean {
  const name = nameOf(context);
  if (context.states.get(name) !== builtInStates.get(name)) return false;
  if (!name.startsWith('module.')) return ONLY_FILES.test(name);
  return moduleCalls(str(context.state.low.get('name') ?? ''), context).every(
    ({ fn }) => ONLY_FILES.test(fn) && context.functions.get(fn) === builtInFunctions.get(fn),
  );
}

/** The paths among a state's arguments, or none if it cannot be rehearsed. */
export async function pathsToRehearse(context: StateContext): Promise<string[]> {
  if (!canRehearse(context)) return [];
  const texts = textsIn(context.state.low, { keys: false }).filter((text) => /^[/~].{0,4096}$/.test(text));
  return Promise.all(texts.map((text) => expandHome(context.host, text)));
}

/** Plans a state on a draft, and carries the plan out there. Resolves to whether that went through. */
export async function rehearse({ context, plan }: Rehearsal, draft: Draft): Promise<boolean> {
  let isApplying = false;
  const passed = { status: 0, stdout: Buffer.alloc(0), stderr: Buffer.alloc(0), pid: 0, timedOut: false };
  const host: Host = {
    ...draft.host,
    // A plan's commands only look. Of a change's, `patch` works on copies, and the others check or label a file.
    run: (argv, options) =>
      isApplying && argv[0] !== 'patch' ? Promise.resolve(passed) : draft.host.run(argv, options),
  };
  const test = context.test && !nameOf(context).startsWith('module.');
  const planned = await plan({ ...context, host, test, emit: () => undefined });
  isApplying = true;
  return planned.kind === 'change' ? !(await planned.apply())?.failed : planned.kind === 'unchanged';
}
