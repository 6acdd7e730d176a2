import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import { flags, operand, runChecked } from '../../../system/tool.ts';
import * as mounts from '../active.ts';

const name = arg.string('The mount point.').required();
const space = arg.string('The device or file.').required();

export const active = defineFunction({
  effect: 'reads',
  summary: 'What is mounted, by mount point.',
  args: { extended: arg.flag("Give all that the kernel's mountinfo has.") },
  async run({ extended }, { host }) {
    return Object.fromEntries(
      (await mounts.activeMounts(host)).map(({ name, ...all }) => {
        const { device, fstype, opts, superopts } = all;
        const brief = { device, fstype, opts: [...opts, ...superopts.filter((option) => !/^r[ow]$/.test(option))] };
        return [name, { ...(extended ? all : brief), alt_device: device }];
      }),
    );
  },
});

export const is_mounted = defineFunction({
  effect: 'reads',
  summary: 'Whether anything is mounted at a path.',
  args: { name },
  run: async ({ name }, { host }) => (await mounts.mountAt(host, name)) !== undefined,
});

export const mount = defineFunction({
  effect: 'changes',
  summary: 'Mount a device or, with none given, what the fstab has for the mount point.',
  args: { name, ...mounts.mountArgs, util: arg.choice(['mount'], 'The program. qctl has only `mount`.') },
  run: (args, { host }) => mounts.mount(host, args).then(() => true),
});

export const remount = defineFunction({
  effect: 'changes',
  summary: 'Give a mount other options, or make it if it is missing.',
  args: { name, ...mounts.mountArgs, device: mounts.mountArgs.device.required() },
  async run(args, { host }) {
    await ((await mounts.mountAt(host, args.name)) ? mounts.remount(host, args) : mounts.mount(host, args));
    return true;
  },
});

export const umount = defineFunction({
  effect: 'changes',
  summary: 'Unmount what is at a mount point.',
  args: {
    name,
    device: arg.string('Unmount this device instead.'),
    user: mounts.mountArgs.user,
    util: arg.choice(['mount'], 'The program. qctl has only `mount`.'),
    lazy: arg.flag('Detach it although it is in use.'),
  },
  async run(args, { host }) {
    if (!(await mounts.mountAt(host, args.name))) return `${args.name} does not have anything mounted`;
    await mounts.unmount(host, args.device ?? args.name, args);
    return true;
  },
});

export const swaps = defineFunction({
  effect: 'reads',
  summary: 'The swap spaces in use.',
  args: {},
  run: async (_args, { host }) => Object.fromEntries(await mounts.activeSwaps(host)),
});

export const swapon = defineFunction({
  effect: 'changes',
  summary: 'Start to use a swap space.',
  args: { name: space, priority: arg.integer('Spaces with a higher one are used first.') },
  async run({ name, priority }, { host }) {
    const path = (await mounts.devicePath(host, name)) ?? name;
    const isNew = !(await mounts.activeSwaps(host)).has(path);
    if (isNew) await runChecked(host, ['swapon', ...flags({ '-p': priority }), operand('device', name)]);
    return { stats: (await mounts.activeSwaps(host)).get(path), new: isNew };
  },
});

export const swapoff = defineFunction({
  effect: 'changes',
  summary: 'Stop using a swap space. None if it was not in use.',
  args: { name: space },
  async run({ name }, { host }) {
    if (!(await mounts.activeSwaps(host)).has((await mounts.devicePath(host, name)) ?? name)) return null;
    await runChecked(host, ['swapoff', operand('device', name)]);
    return true;
  },
});
