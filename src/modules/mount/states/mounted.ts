import { compilePattern } from '../../../base/python/regex.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { failed } from '../../../engine/context/plan.ts';
import type { Host } from '../../../engine/host/host.ts';
import { exists } from '../../../system/probe.ts';
import { isSameDevice, makeMountPoint, mount, mountArgs, mountAt, remount, splitOptions, unmount } from '../active.ts';
import { Fstab, fstabArgs, mountPoint, unescapeField } from '../fstab.ts';
import { comparisonArgs, lackingOptions } from './options.ts';
import { planSteps, storing, type MountStep } from './steps.ts';

const mountedArgs = {
  ...mountArgs,
  device: mountArgs.device.required(),
  fstype: mountArgs.fstype.required(),
  dump: arg.string("The entry's fifth field.").default(0),
  pass_num: arg.string("The entry's sixth field, the order for fsck.").default(0),
  persist: arg.flag('Keep an entry in the fstab.', true),
  mount: arg.flag('Mount it now.', true),
  config: fstabArgs.config,
  match_on: fstabArgs.match_on,
  device_name_regex: arg.strings('Patterns of other devices that may stay mounted there.'),
  ...comparisonArgs,
  bind_mount_copy_active_opts: arg.value("Has no effect: a bind mount's entry holds `opts` alone."),
};
type MountedArgs = ArgValues<typeof mountedArgs> & { readonly name: string };

const unescaped = (args: MountedArgs): MountedArgs => ({
  ...args,
  name: mountPoint(args.name),
  device: unescapeField(args.device),
});

async function mounting(host: Host, wanted: MountedArgs, before: readonly string[]): Promise<MountStep[]> {
  const { name, device, device_name_regex = [] } = wanted;
  if (!wanted.mount) {
    const make = { what: 'created', take: () => makeMountPoint(host, wanted).then(() => ({ mkmnt: true })) };
    return wanted.mkmnt && !(await exists(host, name)) ? [make] : [];
  }
  const active = await mountAt(host, name);
  const anew = { what: 'mounted', take: () => mount(host, wanted).then(() => ({ mount: true })) };
  if (!active) return [anew];
  const isTolerated = device_name_regex.some((pattern) => compilePattern(pattern).match(active.device));
  if (!isTolerated && !(await isSameDevice(host, active, wanted))) {
    const umount = `Forced unmount because devices don't match. Wanted: ${device}, current: ${active.device}`;
    return [
      { what: `freed of ${active.device}`, take: () => unmount(host, name, wanted).then(() => ({ umount })) },
      anew,
    ];
  }
  const lacking = await lackingOptions(host, active, wanted, before);
  if (lacking.length === 0) return [];
  const why = `because options (${lacking.toSorted().join()}) changed`;
  const take = async (): Promise<Record<string, string>> => {
    await remount(host, { ...wanted, opts: [...new Set([...wanted.opts, ...lacking])] });
    // The kernel may list an option in another form, or not at all.
    const isSame = JSON.stringify(await mountAt(host, name)) === JSON.stringify(active);
    return isSame ? {} : { umount: `Forced remount ${why}` };
  };
  return [{ what: `remounted ${why}`, take }];
}

export const mounted = defineState({
  summary: 'Keep a file system mounted at `name`, and in the fstab. A watched change remounts it.',
  args: mountedArgs,
  place: ({ persist, config }) => (persist ? config : undefined),
  async plan(args, { host }) {
    const wanted = unescaped(args);
    if (!wanted.name.startsWith('/') && wanted.mount)
      return failed(`The mount point ${wanted.name} is not an absolute path`);
    const entry = { ...wanted, opts: wanted.opts.join() || 'defaults' };
    const placing = wanted.persist ? (await Fstab.read(host, wanted.config)).placing(entry, wanted) : undefined;
    // The entry comes last: one that cannot be mounted would stop the next boot.
    const steps = [
      ...(await mounting(host, wanted, splitOptions(placing?.old?.opts ?? ''))),
      ...(placing ? storing(placing, wanted.config) : []),
    ];
    return planSteps(
      wanted.name,
      steps,
      wanted.mount ? 'Target was already mounted' : `${wanted.name} needs no change`,
    );
  },
  onWatch(args, { host }) {
    const step = { what: 'remounted', take: () => remount(host, unescaped(args)).then(() => ({ remount: true })) };
    return planSteps(args.name, args.mount ? [step] : [], `${args.name} is not to be mounted`);
  },
});
