import { arg } from '../../../engine/context/arg.ts';
import { defineState, inTheSystem } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome, type Plan } from '../../../engine/context/plan.ts';
import { noBlockArg, Unit, unmaskArgs, type UnitFile } from '../systemd.ts';

const wordFor = (enable: boolean): string => (enable ? 'enabled' : 'disabled');

export const unavailable = (name: string): string => `The named service ${name} is not available`;

/** A dry run cannot tell whether an earlier state would install the service. */
export function notYetInstalled(name: string, done: string): Plan {
  const would = `Service ${name} not present; if created in this state run, it would have been ${done}`;
  return change({}, () => failed(unavailable(name)), { would });
}

export const needsSwitch = (file: UnitFile, enable: boolean | undefined): enable is boolean =>
  enable !== undefined && file.available && file.enabled !== enable && !file.fixed;

/** Enables or disables a unit, and checks that it took. */
export async function switchAtBoot(unit: Unit, enable: boolean): Promise<Outcome> {
  await unit.setEnabled(enable);
  const comment = `Service ${unit.name} has been ${wordFor(enable)}`;
  if ((await unit.file()).enabled === enable) return { changes: { [unit.name]: true }, comment };
  return { comment: `Service ${unit.name} is still ${wordFor(!enable)}, by another unit or by a generator` };
}

export function planSwitch(unit: Unit, enable: boolean, before?: () => Promise<void>): Plan {
  const apply = async (): Promise<Outcome> => {
    await before?.();
    return switchAtBoot(unit, enable);
  };
  return change({}, apply, { would: `Service ${unit.name} set to be ${wordFor(enable)}` });
}

const args = { no_block: noBlockArg, skip_verify: arg.flag('Has no effect, as in Salt with systemd.') };

export const enabled = defineState({
  summary: 'Keep a service set to start at boot, whether it runs now or not.',
  args: { ...args, ...unmaskArgs },
  place: inTheSystem,
  async plan(given, context) {
    const { name } = given;
    const unit = new Unit(context, name);
    const file = await unit.file();
    if (!file.available) return context.test ? notYetInstalled(name, 'enabled') : failed(unavailable(name));
    if (file.enabled) return unchanged(`Service ${name} is already enabled, and is in the desired state`);
    return planSwitch(unit, true, () => unit.liftMasks(given));
  },
});

export const disabled = defineState({
  summary: 'Keep a service from starting at boot, whether it runs now or not.',
  args,
  place: inTheSystem,
  async plan({ name }, context) {
    const unit = new Unit(context, name);
    const file = await unit.file();
    if (!file.available) return unchanged(unavailable(name));
    if (file.fixed) return unchanged(`Service ${name} is static, so it cannot be disabled; service.masked stops it`);
    if (!file.enabled) return unchanged(`Service ${name} is already disabled, and is in the desired state`);
    return planSwitch(unit, false);
  },
});
