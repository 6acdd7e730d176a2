export { fstab_absent, fstab_present } from './fstab.ts';
export { mounted } from './mounted.ts';
export { swap } from './swap.ts';
export { unmounted } from './unmounted.ts';
