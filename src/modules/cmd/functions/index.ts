export { retcode, run, runAll as run_all, runStderr as run_stderr, runStdout as run_stdout, shell } from './run.ts';
export { script, scriptRetcode as script_retcode } from './script.ts';
export { hasExec as has_exec, which, whichBin as which_bin } from './which.ts';
