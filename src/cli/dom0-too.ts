import { Preview, type PreviewTarget } from '../authoring/preview/preview.ts';
import { QctlError } from '../base/diagnostics/diagnostic.ts';
import { printableLine } from '../base/diagnostics/printable.ts';
import { openDom0 } from '../dom0/open.ts';
import { existingTargets } from '../dom0/plan/select.ts';
import { namedSls, pillarRequestOf } from '../dom0/run/calls.ts';
import type { Selection } from '../dom0/run/events.ts';
import { compileHigh, renderHigh } from '../engine/compile/compile.ts';
import type { Call } from '../engine/context/call.ts';
import { assignedStates } from '../engine/top/assign.ts';
import { askYesOrNo } from './ask.ts';
import type { Setup } from './set-up.ts';

/** Enough to meet each kind of qube in a selection, and few enough not to keep the user waiting. */
const QUBES_COMPARED = 8;

async function statesOf({ context }: PreviewTarget, call: Call): Promise<string> {
  const chunks = compileHigh(context, await renderHigh(context, namedSls(call, context)));
  return chunks.map(({ id, state, fun }) => `${state}.${fun} ${id}`).join('\n');
}

/** The named SLS files that no top gives to dom0, if they would give it the same states as a selected qube. */
async function meantForQubes({ site, settings }: Setup, call: Call, selection: Selection): Promise<string[]> {
  const dom0 = await openDom0(site, settings, () => undefined, new AbortController().signal);
  try {
    const { pillarenv, override } = pillarRequestOf(call, settings);
    const preview = await Preview.open(dom0, { pillarenv, pillar: override });
    const local = await preview.local();
    const assigned = (await assignedStates(local.context).catch(() => [])).map(({ sls }) => sls);
    const strays = namedSls(call, local.context).flatMap(({ sls }) => (assigned.includes(sls) ? [] : [sls]));
    const states = strays.length > 0 && (await statesOf(local, call));
    if (!states || !preview.inventory) return [];
    for (const name of (await existingTargets(preview.inventory, selection)).slice(0, QUBES_COMPARED)) {
      if ((await statesOf(await preview.target(name), call).catch(() => '')) === states) return strays;
    }
    return [];
  } finally {
    await dom0.context.host.close();
  }
}

/** Asks on the terminal before dom0 gets states that seem to be for the qubes alone. False to leave dom0 out. */
export async function confirmDom0(setup: Setup, call: Call, selection: Selection): Promise<boolean> {
  // What does not render here is reported by the run itself.
  const strays = await meantForQubes(setup, call, selection).catch(() => []);
  if (strays.length === 0) return true;
  const names = printableLine(strays.join(', '));
  const answer = await askYesOrNo(
    `No top gives ${names} to dom0, and dom0 would get the same states as the qubes.\nApply them to dom0 too?`,
  );
  if (answer === undefined) throw new QctlError('interrupted; nothing was applied');
  return answer;
}
