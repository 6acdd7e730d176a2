export { present } from './present.ts';
export { system } from './system.ts';
