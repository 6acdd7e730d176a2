import type { Call } from '../../engine/context/call.ts';
import type { TopOptions } from '../../engine/top/assign.ts';
import { topsOf } from './calls.ts';
import { DOM0, type Selection } from './events.ts';

/** One call for some of the qubes. */
export interface QubesPass {
  readonly call: Call;
  readonly selection: Selection;
  /** Set where the call applies only what these tops assign, so that a qube which they cannot match is not started. */
  readonly tops?: TopOptions;
  /** The tops themselves choose the targets: the qubes that they cannot match are not even reported. */
  readonly topsChoose?: boolean;
}

/** What a command asks of a `Run`, in the order in which it is done. */
export interface Passes {
  /** In dom0. If it fails, nothing else runs. */
  readonly first?: Call;
  /** Runs once that has succeeded, before the qubes are chosen. */
  readonly afterFirst?: () => Promise<void>;
  readonly qubes?: QubesPass;
  /** In dom0 again, if all else has succeeded. */
  readonly last?: { readonly call: Call; readonly title: string };
  /** With this error for a run that applies nothing at all, dom0 may be among those that no top matches. */
  readonly ifNothingMatches?: string;
}

export interface RunScope {
  readonly selection?: Selection;
  readonly skipDom0?: boolean;
}

export const leavesOutDom0 = ({ skipDom0, selection }: RunScope): boolean =>
  Boolean(skipDom0 || selection?.exclude?.includes(DOM0));

function selectsQubes({ targets = [], all, templates, standalones, app }: Selection): boolean {
  return targets.some((target) => target !== DOM0) || [all, templates, standalones, app].includes(true);
}

/** One call in dom0, then in each selected qube, as qubesctl runs it. */
export function passesOfCall(call: Call, scope: RunScope): Passes {
  const { selection = {} } = scope;
  return {
    first: leavesOutDom0(scope) ? undefined : call,
    qubes: selectsQubes(selection) ? { call, selection, tops: topsOf(call) } : undefined,
  };
}
