import { defineState, inTheSystem } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome, type Plan } from '../../../engine/context/plan.ts';
import { runtimeArg, Unit } from '../systemd.ts';

async function planMask(unit: Unit, mask: boolean, runtime: boolean): Promise<Plan> {
  const prefix = runtime ? 'runtime ' : '';
  const done = `${prefix}${mask ? 'masked' : 'unmasked'}`;
  if ((await unit.isMasked(runtime)) === mask) return unchanged(`Service ${unit.name} is already ${done}`);
  const apply = async (): Promise<Outcome> => {
    await unit.setMasked(mask, runtime);
    if ((await unit.isMasked(runtime)) !== mask) return failed(`Service ${unit.name} could not be ${done}`, {});
    return { comment: `Service ${unit.name} was ${done}` };
  };
  const would = `Service ${unit.name} would be ${done}`;
  return change({ [`${prefix}masked`]: { old: !mask, new: mask } }, apply, { would });
}

export const masked = defineState({
  summary: 'Keep a service masked, so that nothing can start it.',
  args: { runtime: runtimeArg },
  strictArgs: true,
  place: inTheSystem,
  plan: ({ name, runtime }, context) => planMask(new Unit(context, name), true, runtime),
});

export const unmasked = defineState({
  summary: 'Keep a service free of a mask.',
  args: { runtime: runtimeArg },
  strictArgs: true,
  place: inTheSystem,
  plan: ({ name, runtime }, context) => planMask(new Unit(context, name), false, runtime),
});
