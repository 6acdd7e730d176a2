// Entering a qube takes root. So the daemon makes the calls of dom0's other users, and relays their streams.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { DEFAULT_PATH } from '../../engine/host/launch.ts';
import { SANDBOX_IN_DOM0 } from '../layout.ts';
import type { Entrance } from '../machines/machines.ts';
import type { Visits } from './visits.ts';

export const RELAY_SOCKET = 'qrexec.sock';
const CHANNEL_CLOSED = 255;

/** The daemon's side is lines of these. The caller sends one line, waits for `ready`, then sends its stdin as it is. */
type Message = [kind: 'ready' | 'stdout' | 'stderr' | 'exit', value: string];

async function call(socket: Socket, request: string, { prefix: [program = '', ...prefix] }: Entrance): Promise<void> {
  const [qube, command] = JSON.parse(request) as [string, string];
  const child = spawn(program, [...prefix, '/', 'qrexec-client', '-d', qube, command], { env: { PATH: DEFAULT_PATH } });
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

export function relayServer(visits: Visits): Server {
  return createServer({ allowHalfOpen: true }, (socket) => {
    socket.on('error', () => socket.destroy());
    socket.once('data', (request: Buffer) => {
      const visit = visits.visit('dom0', (entrance) => call(socket, request.toString(), entrance));
      void visit.catch(console.error).then(() => socket.end());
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
