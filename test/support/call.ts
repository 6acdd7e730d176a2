import { toPlain } from '../../src/base/python/data.ts';
import { parseCall } from '../../src/cli/call-arguments.ts';
import { renderPillar } from '../../src/dom0/pillar/pillar.ts';
import { runCall } from '../../src/minion/run-call.ts';
import { contextOf } from './context.ts';

/** A Salt set-up whose `call` runs a command line's function in this process. `parts` replaces parts of the context. */
export async function callerOf(files, parts = {}) {
  const { context, root, warnings } = await contextOf(files);
  const pillar = await renderPillar(context, {});
  const events = [];
  const emit = (event) => (events.push(event), context.emit(event));
  async function call(fn, ...words) {
    const rooted = words.map((word) => word.replaceAll('@ROOT@', root));
    const result = await runCall({ ...context, pillar, emit, ...parts }, parseCall(fn, rooted));
    const value = toPlain(result.value);
    return { ...result, value, states: Object.values(value ?? {}) };
  }
  return { call, context, root, warnings, events };
}
