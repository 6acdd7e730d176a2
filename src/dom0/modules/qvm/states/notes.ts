import { arg } from '../../../../engine/context/arg.ts';
import { defineState } from '../../../../engine/context/define-state.ts';
import { planEdits } from '../edits.ts';
import { subjectOf } from '../subject.ts';

export const notes = defineState({
  summary: "Set a qube's notes.",
  dom0Only: true,
  args: { text: arg.string('All of its notes; empty for none.').required() },
  async plan({ name, text }, context) {
    const { admin, readFrom } = await subjectOf(context, name);
    const old = readFrom ? await admin.call('admin.vm.notes.Get', readFrom) : '';
    const edit = { key: 'text', old, new: text, apply: () => admin.call('admin.vm.notes.Set', name, '', text) };
    return planEdits('qvm.notes', `The notes of ${name}`, old === text ? [] : [edit]);
  },
});
