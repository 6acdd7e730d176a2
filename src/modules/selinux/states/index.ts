export { boolean } from './boolean.ts';
export { fcontext_policy_absent, fcontext_policy_applied, fcontext_policy_present } from './labels.ts';
export { mode } from './mode.ts';
export { port_policy_absent, port_policy_present } from './ports.ts';
