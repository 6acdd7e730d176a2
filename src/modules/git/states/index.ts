export { cloned } from './cloned.ts';
export { config_set } from './config-set.ts';
export { config_unset } from './config-unset.ts';
export { latest } from './latest.ts';
