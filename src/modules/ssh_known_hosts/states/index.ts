export { absent, present } from './keys.ts';
