import { arg } from '../../../engine/context/arg.ts';
import { defineFunction, type FunctionDefinition } from '../../../engine/context/define-function.ts';
import { rootArg } from '../../../system/accounts/args.ts';
import { isOffline, noBlockArg, reloadUnitFiles, runtimeArg, Unit, unmaskArgs, type UnitAction } from '../systemd.ts';

const name = arg.string('The service, or another unit with its suffix.').required();

const unmaskingFirst = (
  summary: string,
  act: (unit: Unit, given: { readonly no_block: boolean }) => Promise<void>,
): FunctionDefinition =>
  defineFunction({
    effect: 'changes',
    summary,
    args: { name, no_block: noBlockArg, ...unmaskArgs, root: rootArg },
    async run(given, context) {
      const unit = new Unit(context, given.name);
      await unit.liftMasks(given);
      await act(unit, given);
      return true;
    },
  });

const job = (what: UnitAction, summary: string): FunctionDefinition =>
  unmaskingFirst(summary, (unit, given) => unit.run(what, given));

export const start = job('start', 'Start a service.');
export const stop = job('stop', 'Stop a service.');
export const restart = job('restart', 'Restart a service.');
export const reload = job('reload', 'Have a service read its configuration again.');
export const force_reload = job('force-reload', 'Reload a service, or restart it if it cannot reload.');

export const enable = unmaskingFirst('Set a service to start at boot.', (unit) => unit.setEnabled(true));
export const disable = unmaskingFirst('Set a service not to start at boot.', (unit) => unit.setEnabled(false));

const masking = (masked: boolean, summary: string): FunctionDefinition =>
  defineFunction({
    effect: 'changes',
    summary,
    args: { name, runtime: runtimeArg, root: rootArg },
    async run({ name, runtime }, context) {
      await new Unit(context, name).setMasked(masked, runtime);
      return true;
    },
  });

export const mask = masking(true, 'Mask a service, so that nothing can start it.');
export const unmask = masking(false, "Lift a service's mask.");

export const systemctl_reload = defineFunction({
  effect: 'changes',
  summary: 'Have systemd read its unit files again. Where it is not running, there is nothing to do.',
  args: {},
  async run(_args, context) {
    if (!(await isOffline(context))) await reloadUnitFiles(context.host);
    return true;
  },
});
