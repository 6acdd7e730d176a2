import type { Data } from '../../../base/python/data.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import { testArg } from '../../../engine/context/dry-run.ts';
import { mountArgs, splitOptions } from '../active.ts';
import { Fstab, fstabArgs, mountPoint, unescapeField } from '../fstab.ts';

const { config, match_on, not_change } = fstabArgs;
const name = arg.string('The mount point.').required();
const device = mountArgs.device.required();

export const fstab = defineFunction({
  effect: 'reads',
  summary: 'The entries of the fstab, by mount point. A second one for a point gets `_` after its key.',
  args: { config },
  async run({ config }, { host }) {
    const byPoint = new Map<string, Data>();
    for (const { name, device, fstype, opts, dump, pass_num } of (await Fstab.read(host, config)).entries()) {
      let key = name;
      while (byPoint.has(key)) key += '_';
      byPoint.set(key, { device, fstype, opts: splitOptions(opts), dump, pass: pass_num });
    }
    return Object.fromEntries(byPoint);
  },
});

export const set_fstab = defineFunction({
  effect: 'changes',
  honoursTest: true,
  summary: 'Put an entry in the fstab, and say whether it was `present`, is `new` or is a `change`.',
  args: {
    ...{ name, device, fstype: mountArgs.fstype.required(), opts: mountArgs.opts },
    dump: arg.string("The entry's fifth field.").default(0),
    pass_num: arg.string("The entry's sixth field, the order for fsck.").default(0),
    ...{ config, test: testArg, match_on, not_change },
  },
  async run(args, { host, test }) {
    const entry = { ...args, name: mountPoint(args.name), device: unescapeField(args.device), opts: args.opts.join() };
    const { verdict, write } = (await Fstab.read(host, args.config)).placing(entry, args);
    if (!test) await write();
    return verdict;
  },
});

export const rm_fstab = defineFunction({
  effect: 'changes',
  summary: 'Remove an entry from the fstab.',
  args: { name, device, config },
  async run({ name, device, config }, { host }) {
    const file = await Fstab.read(host, config);
    await file.remove(file.entries(mountPoint(name), unescapeField(device)));
    return true;
  },
});
