export { extracted } from './extracted.ts';
