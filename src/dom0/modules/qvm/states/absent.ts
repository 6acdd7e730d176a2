import { defineState } from '../../../../engine/context/define-state.ts';
import { change, failed, unchanged } from '../../../../engine/context/plan.ts';
import { findQube } from '../../../../qubesd/qubes.ts';
import { flagsArg } from '../args.ts';
import { haltQube } from '../halt.ts';
import { findSubject, foresee } from '../subject.ts';

export const absent = defineState({
  summary: 'Remove a qube and its data, halting it first.',
  dom0Only: true,
  args: { flags: flagsArg({ shutdown: 'halt it first, as is always done.' }, ['just-db']) },
  async plan({ name, flags }, context) {
    flags.read(context);
    const qube = await findSubject(context, name);
    if (!qube) return unchanged(`[SKIP] The VM with the name '${name}' is already missing.`);
    if (qube.klass === 'AdminVM') return failed(`${name} cannot be removed`);
    foresee(context, name, null);
    const remove = async (): Promise<void> => {
      if (qube.state !== 'Halted') await haltQube(qube.admin, qube, { force: true });
      // A disposable is gone as soon as it halts.
      if (await findQube(qube.admin, name)) await qube.admin.call('admin.vm.Remove', name);
    };
    return change({ [name]: { old: qube.klass, new: null } }, remove, {
      would: `${name} would be removed`,
      done: `${name} was removed`,
    });
  },
});
