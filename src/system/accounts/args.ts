import { arg } from '../../engine/context/arg.ts';

export const rootArg = arg.unsupported('Only the running system is read, not one below another root.', null);

export const localArg = arg.flag(
  'Count only an account in the local files, and not one that LDAP or the like supplies.',
);

export const getentArgs = { refresh: arg.flag('Has no effect: the list is always read afresh.'), root: rootArg };
