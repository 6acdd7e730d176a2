export { installed, removed } from './packages.ts';
