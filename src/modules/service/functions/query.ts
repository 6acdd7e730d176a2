import { fnmatch, isGlob } from '../../../base/python/fnmatch.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction, type FunctionDefinition } from '../../../engine/context/define-function.ts';
import { rootArg } from '../../../system/accounts/args.ts';
import { isOffline, runtimeArg, Unit, unitFiles, type UnitFile } from '../systemd.ts';

const name = arg.string('The service, or another unit with its suffix.').required();

export const status = defineFunction({
  effect: 'reads',
  summary: 'Whether a service is running. For a glob, a mapping of the services that match.',
  args: { name, sig: arg.string('Has no effect, as in Salt with systemd.') },
  async run({ name }, context) {
    if (!isGlob(name)) return new Unit(context, name).isActive();
    const matching = [...(await unitFiles(context.host)).keys()].filter((one) => fnmatch(one, name));
    const found: Record<string, boolean> = {};
    for (const one of matching) found[one] = await new Unit(context, one).isActive();
    return found;
  },
});

const question = (summary: string, answer: (file: UnitFile) => boolean): FunctionDefinition =>
  defineFunction({
    effect: 'reads',
    summary,
    args: { name, root: rootArg },
    run: async ({ name }, context) => answer(await new Unit(context, name).file()),
  });

export const available = question('Whether there is such a service.', (file) => file.available);
export const missing = question('Whether there is no such service.', (file) => !file.available);
export const enabled = question('Whether a service starts at boot.', (file) => file.enabled);
export const disabled = question('Whether a service does not start at boot.', (file) => !file.enabled);

export const masked = defineFunction({
  effect: 'reads',
  summary: 'Whether a service is masked.',
  args: { name, runtime: runtimeArg, root: rootArg },
  run: ({ name, runtime }, context) => new Unit(context, name).isMasked(runtime),
});

export const offline = defineFunction({
  effect: 'reads',
  summary: 'Whether systemd is not running, as in a chroot or the sandbox.',
  args: {},
  run: (_args, context) => isOffline(context),
});

const listing = (summary: string, wanted?: string): FunctionDefinition =>
  defineFunction({
    effect: 'reads',
    summary,
    args: { root: rootArg },
    async run(_args, { host }) {
      const units = [...(await unitFiles(host))].filter(([, state]) => wanted === undefined || state === wanted);
      return units.map(([unit]) => unit).sort();
    },
  });

export const get_all = listing('The names of all units that have a file.');
export const get_enabled = listing('The names of the units that are enabled.', 'enabled');
export const get_disabled = listing('The names of the units that are disabled.', 'disabled');
export const get_static = listing('The names of the units that cannot be enabled or disabled.', 'static');
