export { absent } from './absent.ts';
export { managed } from './managed.ts';
