import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { change } from '../../../engine/context/plan.ts';
import type { Host } from '../../../engine/host/host.ts';
import { runTool } from '../../../system/tool.ts';
import { devicePath, mount, mountAt, optionsArg } from '../active.ts';
import { Fstab, fstabArgs, mountPoint, unescapeField } from '../fstab.ts';
import { planSteps, storing } from './steps.ts';

const entryArgs = {
  fs_file: arg.string('The mount point.').required(),
  mount_by: arg.choice(
    ['device', 'label', 'uuid', 'partlabel', 'partuuid'],
    'The form in which the entry names the device.',
  ),
  config: fstabArgs.config,
};

/** Nothing if the device is missing, or has no such tag. */
async function namedBy(host: Host, device: string, form: string | undefined): Promise<string | undefined> {
  const tag = form?.toUpperCase();
  if (!tag || device.startsWith(form === 'device' ? '/' : `${tag}=`)) return unescapeField(device);
  const path = await devicePath(host, device);
  if (!path || form === 'device') return path;
  const value = (await runTool(host, ['blkid', '--output', 'value', '--match-tag', tag, path])).stdout.trim();
  return value ? `${tag}=${value}` : undefined;
}

export const fstab_present = defineState({
  summary: 'Keep an entry for the device `name` in the fstab.',
  args: {
    ...entryArgs,
    fs_vfstype: arg.string('The type of the file system.').required(),
    fs_mntops: optionsArg('The mount options.').default('defaults'),
    fs_freq: arg.string("The entry's fifth field.").default(0),
    fs_passno: arg.string("The entry's sixth field, the order for fsck.").default(0),
    mount: arg.flag('Mount a new entry, unless it is swap space or has the option `noauto`.', true),
    ...fstabArgs,
    fs_mount: arg.value('Has no effect: it is for AIX.'),
  },
  strictArgs: true,
  place: ({ config }) => config,
  async plan(args, { host, test }) {
    const { fs_vfstype: fstype, fs_mntops: opts, config } = args;
    const [name, device] = [mountPoint(args.fs_file), await namedBy(host, args.name, args.mount_by)];
    // An earlier state may be the one that makes the file system.
    if (!device && test) return change({}, () => undefined, { would: `${name} would be added to ${config}` });
    if (!device) throw new QctlError(`Device ${args.name} cannot be converted to ${args.mount_by}`);
    const entry = {
      device,
      name,
      fstype,
      opts: opts.join() || 'defaults',
      dump: args.fs_freq,
      pass_num: args.fs_passno,
    };
    const placing = (await Fstab.read(host, config)).placing(entry, args);
    const isMountable = name.startsWith('/') && fstype !== 'swap' && !opts.includes('noauto');
    const mounts = args.mount && placing.verdict === 'new' && isMountable && !(await mountAt(host, name));
    const mounting = {
      what: 'mounted',
      take: () => mount(host, { name, device, fstype, opts, mkmnt: true }).then(() => ({})),
    };
    const steps = [...(mounts ? [mounting] : []), ...storing(placing, config, 'change')];
    return planSteps(name, steps, `${name} entry was already in ${config}.`);
  },
});

export const fstab_absent = defineState({
  summary: 'Keep the entry for the device `name` at a mount point out of the fstab.',
  args: entryArgs,
  strictArgs: true,
  place: ({ config }) => config,
  async plan({ name, fs_file, mount_by, config }, { host }) {
    const [point, fstab] = [mountPoint(fs_file), await Fstab.read(host, config)];
    const entries = fstab.entries(point, (await namedBy(host, name, mount_by)) ?? name);
    const step = {
      what: `removed from ${config}`,
      take: () => fstab.remove(entries).then(() => ({ persist: 'removed' })),
    };
    return planSteps(point, entries.length > 0 ? [step] : [], `${config} has no entry for ${name} at ${point}.`);
  },
});
