export { run } from './run.ts';
export { script } from './script.ts';
export { wait, wait as watch } from './wait.ts';
export { waitScript as wait_script } from './wait-script.ts';
