export { absent, only, present } from './entries.ts';
