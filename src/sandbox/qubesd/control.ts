import { createServer, type Server, type Socket } from 'node:net';
import type { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { Entrance } from '../machines/machines.ts';
import type { Visits } from './visits.ts';

export type ControlRequest = { readonly visit: string } | { readonly stop: true };
export type ControlReply = { readonly entrance: Entrance } | { readonly error: string; readonly hint?: string };

/** The socket for qctl's own sandbox commands: a line of JSON each way. A visit lasts until the caller hangs up. */
export function controlServer(visits: Visits, stop: () => void): Server {
  async function serve(socket: Socket, line: string, hungUp: Promise<unknown>): Promise<void> {
    const reply = (message: ControlReply): void => void socket.write(`${JSON.stringify(message)}\n`);
    try {
      const request = JSON.parse(line) as ControlRequest;
      if ('stop' in request) return stop();
      await visits.visit(request.visit, (entrance) => {
        reply({ entrance });
        return hungUp;
      });
    } catch (error) {
      reply({ error: (error as Error).message, hint: (error as QctlError).hint });
    }
    socket.end();
  }

  return createServer({ allowHalfOpen: true }, (socket) => {
    const hungUp = new Promise((resolve) => socket.on('end', resolve).on('close', resolve).on('error', resolve));
    socket.once('data', (line: Buffer) => void serve(socket, line.toString(), hungUp));
  });
}
