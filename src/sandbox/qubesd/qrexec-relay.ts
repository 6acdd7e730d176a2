// Entering a qube takes root, and a qube sees no other. So the daemon makes the calls of qubes and of dom0's other
// users, and relays their streams.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { DEFAULT_PATH } from '../../engine/host/launch.ts';
import { dom0Variables } from '../enter.ts';
import { SANDBOX_IN_DOM0, type Layout } from '../layout.ts';
import type { Fleet } from '../model/fleet.ts';
import type { Visits } from './visits.ts';

export const RELAY_SOCKET = 'qrexec.sock';
const CHANNEL_CLOSED = 255;

/** The daemon's side is lines of these. The caller sends one line, waits for `ready`, then sends its stdin as it is. */
type Message = [kind: 'ready' | 'stdout' | 'stderr' | 'exit', value: string];

async function call(socket: Socket, [program = '', ...args]: readonly string[], env: NodeJS.ProcessEnv): Promise<void> {
  const child = spawn(program, args, { env });
  const send = (...message: Message): Promise<unknown> =>
    new Promise((resolve) => socket.write(`${JSON.stringify(message)}\n`, resolve));
  const relay = async (kind: 'stdout' | 'stderr', stream: Readable): Promise<void> => {
    for await (const chunk of stream) await send(kind, (chunk as Buffer).toString('base64'));
  };
  socket.on('close', () => child.kill('SIGKILL')).pipe(child.stdin.on('error', () => socket.resume()));
  await Promise.all([
    once(child, 'close'),
    send('ready', ''),
    relay('stdout', child.stdout),
    relay('stderr', child.stderr),
  ]);
  await send('exit', String(child.exitCode ?? CHANNEL_CLOSED));
}

/** Each request is two words, from which `commandFor` makes the command that dom0 runs. */
function serverFor(visits: Visits, env: NodeJS.ProcessEnv, commandFor: (words: string[]) => string[]): Server {
  return createServer({ allowHalfOpen: true }, (socket) => {
    socket.on('error', () => socket.destroy());
    socket.once('data', (request: Buffer) => {
      const visit = visits.visit('dom0', ({ prefix, root }) => {
        const command = commandFor(JSON.parse(request.toString()) as string[]);
        return call(socket, root === undefined ? [...prefix, '/', ...command] : command, env);
      });
      void visit.catch(console.error).then(() => socket.end());
    });
  });
}

export const relayServer = (visits: Visits): Server =>
  serverFor(visits, { PATH: DEFAULT_PATH }, (words) => ['qrexec-client', '-d', ...words]);

/** Each running qube has a socket of its own for qrexec-client-vm, which tells who is calling. */
export function serveQubes(layout: Layout, fleet: Fleet, visits: Visits): void {
  const inFolders = layout.form === 'folders';
  const program = inFolders ? [process.execPath, layout.program] : ['node', `${SANDBOX_IN_DOM0}/program.cjs`];
  const env = dom0Variables(layout, { qubesdSocket: 'qubesd.sock' });
  const servers = new Map<string, Server>();
  fleet.listeners.add(({ name, subject }) => {
    if (!['domain-spawn', 'domain-start-failed', 'domain-stopped'].includes(name)) return;
    servers.get(subject)?.close();
    servers.delete(subject);
    if (name !== 'domain-spawn') return;
    const server = serverFor(visits, env, (words) => [...program, 'qube-call', subject, ...words]);
    const socket = `qubes/${subject}/${RELAY_SOCKET}`;
    fs.mkdirSync(`qubes/${subject}`, { recursive: true });
    servers.set(subject, server.on('error', console.error));
    server.listen(socket, () => {
      // As the daemon's other sockets, it is open to the group `qubes`.
      if (!inFolders) fs.chownSync(socket, 0, fs.statSync('.').gid);
      fs.chmodSync(socket, inFolders ? 0o600 : 0o660);
    });
  });
}

/** Stands where qrexec-client would enter the qube itself. Resolves to the call's exit status. */
export async function callThroughDaemon([qube, user, command]: readonly string[]): Promise<number> {
  const socket = connect(`${SANDBOX_IN_DOM0}/run/${RELAY_SOCKET}`);
  socket.write(`${JSON.stringify([qube, `${user}:${command}`])}\n`);
  try {
    for await (const line of createInterface({ input: socket })) {
      const [kind, value] = JSON.parse(line) as Message;
      if (kind === 'exit') return Number(value);
      if (kind === 'ready') process.stdin.pipe(socket);
      else process[kind].write(Buffer.from(value, 'base64'));
    }
    return CHANNEL_CLOSED;
  } finally {
    socket.destroy();
    process.stdin.destroy();
  }
}
