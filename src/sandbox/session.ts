import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { connect, type Socket } from 'node:net';
import { QctlError } from '../base/diagnostics/diagnostic.ts';
import { installedText, librariesOf } from '../base/installed.ts';
import { AdminClient } from '../qubesd/client.ts';
import { listQubes } from '../qubesd/qubes.ts';
import { fullPath } from './commands.ts';
import { putFile, readIfThere, throughDescriptor } from './files.ts';
import type { Layout } from './layout.ts';
import type { Entrance } from './machines/machines.ts';
import type { ControlReply, ControlRequest } from './qubesd/control.ts';

export const DAEMON_START_SECONDS = 60;
const RETRY_MILLISECONDS = 20;
const LOCK_IS_HELD = 75;
/** The kernel's limit on the path of a socket. */
const MAX_SOCKET_PATH_BYTES = 107;

/** A visit to a qube or to dom0. The daemon stays for as long as one is open. */
export interface SandboxSession {
  readonly entrance: Entrance;
  readonly qubesdSocket: string;
  /** Resolves once the power states are as they were before. */
  close(): Promise<void>;
}

function socketPath(layout: Layout, name: string): string {
  const plain = layout.own('run', name);
  if (Buffer.byteLength(plain) <= MAX_SOCKET_PATH_BYTES) return plain;
  return `${throughDescriptor(layout.own('run'))}/${name}`;
}

/** Nothing where no daemon answers. */
function ask(address: string, request: ControlRequest): Promise<{ socket: Socket; reply: ControlReply } | undefined> {
  return new Promise((resolve) => {
    let text = '';
    const socket = connect(address).setEncoding('utf8');
    socket.on('data', (chunk: string) => {
      if ((text += chunk).endsWith('\n')) resolve({ socket, reply: JSON.parse(text) as ControlReply });
    });
    socket.on('error', () => resolve(undefined)).on('close', () => resolve(undefined));
    socket.write(`${JSON.stringify(request)}\n`);
  });
}

/** The sandbox's dom0 may not see where qctl is installed, so it has a copy of the sandbox's own program. */
function copyProgram(layout: Layout): void {
  const copy = (file: string, text: string): void => void (readIfThere(file) === text || putFile(file, text));
  const program = installedText('sandbox.js');
  for (const name of librariesOf(program)) copy(layout.own(name), installedText(name));
  copy(layout.program, program);
}

/** Resolves when the daemon listens, or soon after finding that another is starting or ending. */
function startDaemon(layout: Layout): Promise<void> {
  copyProgram(layout);
  // Everything in the sandbox descends from this shell, which reaps orphans and takes them all along when it ends.
  const init = ['unshare', '--pid', '--fork', '--kill-child', 'sh', '-c', '"$@"; exit', 'init'];
  const daemon = [...(layout.form === 'namespaces' ? init : []), process.execPath, layout.program, 'qubesd'];
  const logFile = layout.own('daemon.log');
  const log = fs.openSync(logFile, 'a');
  const child = spawn('flock', ['-n', '-o', '-E', String(LOCK_IS_HELD), layout.lock, ...daemon], {
    cwd: layout.own('run'),
    env: { ...process.env, PATH: fullPath(), NODE_OPTIONS: undefined, NODE_EXTRA_CA_CERTS: undefined },
    stdio: ['ignore', 'pipe', log],
    detached: true,
  });
  fs.closeSync(log);
  return new Promise((resolve, reject) => {
    const fail = (why: string): void => reject(new QctlError(`the sandbox's qubesd did not start: ${why}`));
    child.stdout?.once('data', () => {
      child.stdout?.destroy();
      child.unref();
      resolve();
    });
    child.on('error', () => fail('it needs flock, from util-linux'));
    child.on('exit', (status) => {
      if (status === LOCK_IS_HELD) setTimeout(resolve, RETRY_MILLISECONDS);
      else fail(readIfThere(logFile).trim().split('\n').slice(-2).join('\n'));
    });
  });
}

async function hangUp(socket: Socket): Promise<void> {
  if (!socket.closed) await once(socket.ref().end(), 'close').catch(() => undefined);
}

/** A daemon that another version of qctl has started gives way, unless that would halt a qube. */
async function retireOutdated(layout: Layout): Promise<void> {
  if (readIfThere(layout.program) === installedText('sandbox.js')) return;
  const qubes = await listQubes(new AdminClient(socketPath(layout, 'qubesd.sock'))).catch(() => undefined);
  if (qubes?.every(({ klass, state }) => klass === 'AdminVM' || state === 'Halted')) await stopDaemon(layout);
}

/** Starts the daemon and the qube, where they do not run. */
export async function openSession(layout: Layout, qube = 'dom0'): Promise<SandboxSession> {
  await retireOutdated(layout);
  const address = socketPath(layout, 'control.sock');
  for (const deadline = Date.now() + DAEMON_START_SECONDS * 1000; Date.now() < deadline; await startDaemon(layout)) {
    const answer = await ask(address, { visit: qube });
    if (!answer) continue;
    const { socket, reply } = answer;
    if ('error' in reply) {
      await hangUp(socket);
      throw new QctlError(reply.error, { hint: reply.hint });
    }
    socket.unref();
    return { entrance: reply.entrance, qubesdSocket: socketPath(layout, 'qubesd.sock'), close: () => hangUp(socket) };
  }
  throw new QctlError(`the sandbox's qubesd did not answer within ${DAEMON_START_SECONDS} s`);
}

export async function withSession<T>(
  layout: Layout,
  qube: string,
  use: (session: SandboxSession) => Promise<T>,
): Promise<T> {
  const session = await openSession(layout, qube);
  try {
    return await use(session);
  } finally {
    await session.close();
  }
}

/** Asks the daemon to end, if there is one. */
export async function stopDaemon(layout: Layout): Promise<void> {
  if (fs.existsSync(layout.own('run'))) await ask(socketPath(layout, 'control.sock'), { stop: true });
}
