export { absent } from './absent.ts';
export { present } from './present.ts';
