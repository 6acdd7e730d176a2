import { atName, defineState } from '../../../engine/context/define-state.ts';
import { failed, unchanged } from '../../../engine/context/plan.ts';
import { statOf } from '../../../system/files/paths.ts';

export const exists = defineState({
  summary: 'Fail unless a path exists.',
  args: {},
  place: atName,
  plan: async ({ name }, { host }) =>
    (await statOf(host, name)) ? unchanged(`Path ${name} exists`) : failed(`Specified path ${name} does not exist`),
});
