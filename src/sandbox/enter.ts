import fs from 'node:fs';
import path from 'node:path';
import { DEFAULT_PATH } from '../engine/host/launch.ts';
import { fullPath } from './commands.ts';
import { asPathEntry, putFile } from './files.ts';
import { runInForeground, type ForegroundCommand } from './foreground.ts';
import { findSandbox, SANDBOX_IN_DOM0, type Layout } from './layout.ts';
import { withSession, type SandboxSession } from './session.ts';

/** The variables that make a process part of the sandbox's dom0. In namespaces, everything is at its real path. */
export function dom0Variables(
  layout: Layout,
  { qubesdSocket }: Pick<SandboxSession, 'qubesdSocket'>,
): NodeJS.ProcessEnv {
  if (layout.form === 'namespaces') return { PATH: fullPath() };
  return {
    QCTL_FOLDER_ROOT: layout.folder,
    QCTL_QUBESD_SOCKET: qubesdSocket,
    QCTL_QREXEC_CLIENT: layout.own('bin', 'qrexec-client'),
    PATH: `${asPathEntry(layout.own('bin'))}:${process.env.PATH ?? DEFAULT_PATH}`,
  };
}

/** A qctl installed where dom0 has files of its own is run from a copy. */
function scriptInDom0(layout: Layout): string {
  const script = fs.realpathSync(process.argv[1] ?? '');
  if (!/^\/(srv|run)\//.test(script)) return script;
  const folder = path.dirname(script);
  for (const name of fs.readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
    if (/\.([cm]?js|json|py)$/.test(name)) putFile(layout.own('qctl', name), fs.readFileSync(path.join(folder, name)));
  }
  return path.join(SANDBOX_IN_DOM0, 'qctl', path.basename(script));
}

/**
 * Runs qctl with these words in the sandbox's dom0, and resolves to its exit status. `runHere` is qctl's own main
 * function, for a sandbox that needs no new process.
 */
export function enterSandbox(
  folder: string,
  words: readonly string[],
  runHere: () => Promise<number>,
): Promise<number> {
  const layout = findSandbox(folder);
  return withSession(layout, 'dom0', (session) => {
    if (layout.form === 'namespaces') return runInForeground({ ...qctlInDom0(layout, session, words), forks: true });
    Object.assign(process.env, dom0Variables(layout, session));
    return runHere();
  });
}

/** How to start another qctl in the sandbox's dom0, even from the dom0 of another sandbox. */
export function qctlInDom0(
  layout: Layout,
  session: SandboxSession,
  words: readonly string[],
): Pick<ForegroundCommand, 'argv' | 'env'> {
  const env = {
    ...process.env,
    QCTL_FOLDER_ROOT: undefined,
    QCTL_QUBESD_SOCKET: undefined,
    QCTL_QREXEC_CLIENT: undefined,
    ...dom0Variables(layout, session),
  };
  const node = [process.execPath, ...process.execArgv];
  if (layout.form === 'folders') return { argv: [...node, fs.realpathSync(process.argv[1] ?? ''), ...words], env };
  // The name tells qctl whether it was called as qubesctl.
  const script = path.basename(process.argv[1] ?? '') === 'qubesctl' ? linkAsQubesctl(layout) : scriptInDom0(layout);
  return { argv: [...session.entrance.prefix, process.cwd(), ...node, script, ...words], env };
}

function linkAsQubesctl(layout: Layout): string {
  const draft = layout.own('run', `qubesctl.${process.pid}`);
  fs.symlinkSync(scriptInDom0(layout), draft);
  fs.renameSync(draft, layout.own('run', 'qubesctl'));
  return `${SANDBOX_IN_DOM0}/run/qubesctl`;
}
