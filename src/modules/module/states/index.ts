export { run } from './run.ts';
export { wait, wait as watch } from './wait.ts';
