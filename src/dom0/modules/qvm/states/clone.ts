import { arg } from '../../../../engine/context/arg.ts';
import { defineState } from '../../../../engine/context/define-state.ts';
import { change, unchanged } from '../../../../engine/context/plan.ts';
import { cloneQube } from '../../../../qubesd/create.ts';
import { flagsArg } from '../args.ts';
import { haltQube } from '../halt.ts';
import { checkNewName, findSubject, foresee, subjectOf } from '../subject.ts';
import { copyAppMenus } from '../tools.ts';

export const clone = defineState({
  summary: 'Create a qube as a copy of another. One that exists is left as it is.',
  details: 'A clone that fails half way is removed.',
  dom0Only: true,
  args: {
    source: arg.string('The qube to copy.').required(),
    flags: flagsArg({ shutdown: 'halt the source first; otherwise it is copied as of its last halt.' }),
    path: arg.unsupported('Qubes keeps qubes in storage pools, not at paths.'),
  },
  async plan({ name, source, flags }, context) {
    const haltSource = flags.read(context).has('shutdown');
    if (await findSubject(context, name)) return unchanged(`[SKIP] A VM with the name '${name}' already exists.`);
    checkNewName(name);
    const original = await subjectOf(context, source);
    foresee(context, name, { ...original, name, state: 'Halted' });
    const copy = async (): Promise<void> => {
      if (haltSource && original.state !== 'Halted') await haltQube(original.admin, original, { force: true });
      await cloneQube(original.admin, original, name, { adjust: () => copyAppMenus(context, source, name) });
    };
    return change({ [name]: { old: null, new: `clone of ${source}` } }, copy, {
      would: `${name} would be cloned from ${source}`,
      done: `${name} was cloned from ${source}`,
    });
  },
});
