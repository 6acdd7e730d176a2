import { QctlError } from '../../../../base/diagnostics/diagnostic.ts';
import { arg } from '../../../../engine/context/arg.ts';
import { defineState } from '../../../../engine/context/define-state.ts';
import { change, unchanged } from '../../../../engine/context/plan.ts';
import { getTags } from '../../../../qubesd/features.ts';
import { foresee, subjectOf } from '../subject.ts';

/** The tags that qubesd and its Whonix extension give by themselves. */
const SET_BY_QUBES =
  /^((disp-)?created-by|guivm|audiovm|relayvm|sdwdate-gui)-|^(anon-vm|anon-gateway|whonix-updatevm)$/;

export function checkTag(tag: string): void {
  if (!/^[\w-]+$/.test(tag)) throw new QctlError(`'${tag}' cannot be a tag: use letters, digits, '_' and '-'`);
}

export const tags = defineState({
  summary: "Add and remove a qube's tags. Others are kept, unless `set` is given.",
  dom0Only: true,
  args: {
    add: arg.strings('Tags that it must have.').default([]).alias('present'),
    set: arg.strings(
      'All its tags: others are removed, but for those that Qubes gives, such as `created-by-dom0`, `guivm-dom0` and `anon-vm`.',
    ),
    del: arg.strings('Tags that it must not have.').default([]).alias('absent'),
  },
  async plan({ name, add, del, set }, context) {
    [...add, ...(set ?? [])].forEach(checkTag);
    const qube = await subjectOf(context, name);
    const { admin, readFrom } = qube;
    const old = [...(qube.tags ?? (readFrom ? await getTags(admin, readFrom) : []))].sort();
    const kept = set ? [...old.filter((tag) => SET_BY_QUBES.test(tag)), ...set] : old;
    const wanted = [...new Set([...kept, ...add])].filter((tag) => !del.includes(tag)).sort();
    if (wanted.join() === old.join()) return unchanged(`[SKIP] ${name} has the tags: ${old.join(', ')}`);
    foresee(context, name, { ...qube, tags: wanted });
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
