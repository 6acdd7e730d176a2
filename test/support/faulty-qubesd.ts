import { once } from 'node:events';
import net from 'node:net';
import path from 'node:path';
import { temporaryFolder } from './qctl.ts';

/**
 * A qubesd that passes each call on to the sandbox's. `fault` may have it withhold the answer (`empty`), drop the call
 * (`dropped`), or go `away` after it. Resolves to the variable that points qctl at it.
 */
export async function faultyQubesd(t, box, fault, awaySeconds = 1) {
  const socket = path.join(temporaryFolder(), 'qubesd.sock');
  let comeback;
  const server = net.createServer({ allowHalfOpen: true }, async (client) => {
    const chunks = [];
    client.on('data', (chunk) => chunks.push(chunk)).on('error', () => undefined);
    await new Promise((resolve) => client.on('end', resolve));
    const request = Buffer.concat(chunks);
    const kind = fault(String(request));
    if (kind === 'dropped') return client.end();
    if (kind === 'away') {
      server.close();
      if (awaySeconds < Infinity) comeback = setTimeout(() => server.listen(socket), awaySeconds * 1000);
    }
    const qubesd = net.connect(box.socket).end(request);
    // Only a write would show that the caller has stopped following the events.
    if (request.includes('admin.Events')) [client, qubesd].forEach((socket) => socket.unref());
    if (kind === 'empty') qubesd.resume().on('end', () => client.end());
    else qubesd.pipe(client);
  });
  await once(server.listen(socket), 'listening');
  t.after(() => (clearTimeout(comeback), server.close()));
  return { QCTL_QUBESD_SOCKET: socket };
}
