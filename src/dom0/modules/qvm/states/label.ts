import { arg } from '../../../../engine/context/arg.ts';
import { defineState } from '../../../../engine/context/define-state.ts';
import { change, failed, unchanged } from '../../../../engine/context/plan.ts';
import { linesOf } from '../../../../qubesd/qubes.ts';
import { adminOf } from '../subject.ts';

/** The labels that a dry run would have made so far. */
export const foreseenLabels = (): Set<string> => new Set();

export const label = defineState({
  summary: 'Add a label for qubes, beside the eight that Qubes has.',
  dom0Only: true,
  args: { color: arg.string("Its colour, in quotes: `'0x00aaff'`.").required() },
  async plan({ name, color }, context) {
    if (!/^[a-z][\w-]*$/i.test(name))
      return failed("A label starts with a letter, and has letters, digits, '_' and '-'");
    if (!/^0x[\da-f]{6}$/i.test(color)) return failed("Write the colour in quotes, as '0xRRGGBB'");
    const admin = adminOf(context);
    if (linesOf(await admin.call('admin.label.List')).includes(name)) {
      const old = await admin.call('admin.label.Get', 'dom0', name);
      if (Number(old) === Number(color)) return unchanged(`[SKIP] The label ${name} exists`);
      return failed(`The label ${name} has the colour ${old}, and Qubes cannot change a label`);
    }
    if (context.test) context.memo.of(foreseenLabels).add(name);
    const create = async (): Promise<void> => void (await admin.call('admin.label.Create', 'dom0', name, color));
    return change({ [name]: { old: null, new: color } }, create, {
      would: `The label ${name} would be created`,
      done: `The label ${name} was created`,
    });
  },
});
