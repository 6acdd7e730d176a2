export { cloned } from './cloned.ts';
export { config_set } from './config-set.ts';
export { latest } from './latest.ts';
