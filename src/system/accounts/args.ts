import { arg } from '../../engine/context/arg.ts';

export const rootArg = arg.unsupported('Only the running system is read, not one below another root.', null);

export const localArg = arg.unsupported('Accounts are looked up as getent does, and changed in the local files.');

export const getentArgs = { refresh: arg.flag('Has no effect: the list is always read afresh.'), root: rootArg };
