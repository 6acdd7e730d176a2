export { critical, debug, error, error as exception, info, warning } from './levels.ts';
