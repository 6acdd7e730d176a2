export { installed } from './installed.ts';
export { removed } from './removed.ts';
