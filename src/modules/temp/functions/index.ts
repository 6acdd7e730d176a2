export { dir, file } from './make.ts';
