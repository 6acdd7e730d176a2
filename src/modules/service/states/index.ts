export { disabled, enabled } from './enabled.ts';
export { masked, unmasked } from './masked.ts';
export { dead, running } from './running.ts';
