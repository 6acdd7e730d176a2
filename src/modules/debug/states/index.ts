export { mode } from './mode.ts';
