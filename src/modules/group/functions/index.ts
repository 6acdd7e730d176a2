export { getent, info } from './query.ts';
