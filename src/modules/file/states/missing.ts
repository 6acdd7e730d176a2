import { atName, defineState } from '../../../engine/context/define-state.ts';
import { failed, unchanged } from '../../../engine/context/plan.ts';
import { statOf } from '../../../system/files/paths.ts';

export const missing = defineState({
  summary: 'Fail if a path exists.',
  args: {},
  place: atName,
  plan: async ({ name }, { host }) =>
    (await statOf(host, name)) ? failed(`Specified path ${name} exists`) : unchanged(`Path ${name} is missing`),
});
