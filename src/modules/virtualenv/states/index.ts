export { managed } from './managed.ts';
