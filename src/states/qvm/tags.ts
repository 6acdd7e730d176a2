import { arg } from '../../context/arg.ts';
import { defineState } from '../../context/define-state.ts';
import { change, failed, unchanged } from '../../context/plan.ts';
import { getTags } from '../../qubesd/features.ts';
import { subjectOf } from '../../qvm/subject.ts';

export const tags = defineState({
  summary: "Add and remove a qube's tags. Others are kept.",
  dom0Only: true,
  args: {
    add: arg.strings('Tags that it must have.').default([]).alias('present'),
    del: arg.strings('Tags that it must not have.').default([]).alias('absent'),
  },
  async plan({ name, add, del }, context) {
    const invalid = add.find((tag) => !/^[\w-]+$/.test(tag));
    if (invalid !== undefined) return failed(`'${invalid}' cannot be a tag: use letters, digits, '_' and '-'`);
    const { admin, readFrom } = await subjectOf(context, name);
    const old = readFrom ? (await getTags(admin, readFrom)).sort() : [];
    const wanted = [...new Set([...old, ...add])].filter((tag) => !del.includes(tag)).sort();
    if (wanted.join() === old.join()) return unchanged(`[SKIP] ${name} has the tags: ${old.join(', ')}`);
    const apply = async (): Promise<void> => {
      for (const tag of wanted) if (!old.includes(tag)) await admin.call('admin.vm.tag.Set', name, tag);
      for (const tag of old) if (!wanted.includes(tag)) await admin.call('admin.vm.tag.Remove', name, tag);
    };
    return change({ 'qvm.tags': { old, new: wanted } }, apply, {
      would: `The tags of ${name} would be changed`,
      done: `The tags of ${name} were changed`,
    });
  },
});
