import fs from 'node:fs';
import path from 'node:path';
import { cannot } from '../../engine/host/errors.ts';
import { placesOf } from '../../engine/host/launch.ts';
import { describe } from './read.ts';
import { mayAccess } from './system-call.ts';

// Most places on the path lack the file, and `existsSync` says so without the cost of an exception.
const isProgram = (file: string): boolean =>
  fs.existsSync(file) && mayAccess(file, fs.constants.X_OK) && fs.statSync(file).isFile();

export function findProgram(program: string, searchPath?: string): string | undefined {
  return placesOf(program, searchPath).find(isProgram);
}

/** Behind a wrapper, a program that cannot start would look like one that failed, so this is checked first. */
export function checkStartable(program: string, cwd: string | undefined, searchPath: string | undefined): void {
  if (cwd !== undefined && describe(cwd, true)?.kind !== 'directory') {
    throw cannot(`run ${program}`, `there is no folder ${cwd} to run it in`, 'ENOENT');
  }
  const file = program.includes('/') ? path.resolve(cwd ?? '.', program) : program;
  if (findProgram(file, searchPath)) return;
  if (file.includes('/') && describe(file, true)) throw cannot(`run ${program}`, 'Permission denied', 'EACCES');
  throw cannot(`run ${program}`, 'No such file or directory', 'ENOENT');
}
