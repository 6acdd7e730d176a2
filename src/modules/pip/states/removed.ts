import { defineState } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { Pip, pipArgs, projectKey } from '../../../system/pip.ts';
import { flags } from '../../../system/tool.ts';
import { pipPlace, whichPipArgs } from './which-pip.ts';

const { requirements, user, cwd, env_vars, proxy, use_vt } = pipArgs;

export const removed = defineState({
  summary: 'Keep a Python package uninstalled.',
  args: { ...whichPipArgs, requirements, user, cwd, env_vars, proxy, use_vt },
  strictArgs: true,
  place: pipPlace,
  async plan(given, context) {
    const { name } = given;
    const pip = new Pip(context, { ...given, flags: flags({ '--log': given.log, '--timeout': given.timeout }) });
    const isThere = async (): Promise<boolean> => (await pip.installed()).has(projectKey(name));
    if ((await pip.isPending()) || !(await isThere())) return unchanged('Package is not installed.');
    const apply = async (): Promise<Outcome> => {
      await pip.uninstall([name]);
      if (await isThere()) return failed(`${name} is still there: this pip did not install it`);
      return { changes: { [name]: 'Removed' }, comment: 'Package was successfully removed.' };
    };
    return change({}, apply, { would: `Package ${name} is set to be removed` });
  },
});
