export { installed, removed } from './gems.ts';
