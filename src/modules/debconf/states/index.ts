export { set, set_file } from './answers.ts';
