import path from 'node:path';
import { QctlError } from '../base/diagnostics/diagnostic.ts';
import { isWithin } from '../engine/host/path.ts';
import { dom0Variables } from './enter.ts';
import { runInForeground } from './foreground.ts';
import { findSandbox } from './layout.ts';
import { withSession } from './session.ts';

const PATH_INSIDE_A_WORD = /[\s<>=;|&'"(](\/(?!dev\/|\/)[\w*][^\s'"]*)/;

/** Nothing confines a command in a plain folder, so its absolute paths are moved there, or refused where they cannot be. */
function movedInto(root: string, [program = '', ...args]: readonly string[]): string[] {
  const moved = args.map((word) => {
    const inside = PATH_INSIDE_A_WORD.exec(word)?.[1];
    if (inside !== undefined) {
      throw new QctlError(`this sandbox is made of plain folders, so ${inside} would be this machine's own`, {
        hint: `Write .${inside}: the command starts in the qube's folder.`,
      });
    }
    const stays = !word.startsWith('/') || isWithin(word, '/dev') || isWithin(word, root);
    return stays ? word : path.join(root, path.normalize(word));
  });
  return [program, ...moved];
}

/** Runs a command as root in a qube or in dom0, and resolves to its exit status. */
export function execInSandbox(folder: string, qube: string, command: readonly string[]): Promise<number> {
  const layout = findSandbox(folder);
  return withSession(layout, qube, (session) => {
    const { prefix, variables, root } = session.entrance;
    const { TERM, LANG, LC_ALL } = process.env;
    const env =
      qube === 'dom0' ? { ...process.env, ...dom0Variables(layout, session) } : { TERM, LANG, LC_ALL, ...variables };
    if (root !== undefined) return runInForeground({ argv: movedInto(root, command), env, cwd: root, forks: false });
    const argv = [...prefix, qube === 'dom0' ? process.cwd() : '/root', ...command];
    return runInForeground({ argv, env, forks: true });
  });
}
