export { setenv } from './setenv.ts';
