import { connect } from 'node:net';
import { within } from '../base/async/within.ts';
import { encodeRequest, type AdminClient } from './client.ts';

const CONNECT_SECONDS = 2;
const RECORD = /^1\0([^\0]*)\0([^\0]*)\0((?:[^\0]+\0[^\0]*\0)*)\0/;

export interface QubesEvent {
  /** Empty for an event of the whole system. */
  readonly subject: string;
  readonly name: string;
  readonly details: Readonly<Record<string, string>>;
}

function eventOf([, subject = '', name = '', pairs = '']: RegExpExecArray): QubesEvent {
  const details = [...pairs.matchAll(/([^\0]+)\0([^\0]*)\0/g)].map(([, key, value]) => [key, value]);
  return { subject, name, details: Object.fromEntries(details) as QubesEvent['details'] };
}

/**
 * Follows `admin.Events` for every qube, and resolves to the way to stop once qubesd is sending. The events end
 * without a word if qubesd restarts, so nothing may rest on them alone.
 */
export async function followEvents(admin: AdminClient, listener: (event: QubesEvent) => void): Promise<() => void> {
  const socket = connect(admin.socketPath).setEncoding('utf8');
  let unread = '';
  socket.on('data', (text: string) => {
    unread += text;
    for (let record; (record = RECORD.exec(unread)); unread = unread.slice(record[0].length)) listener(eventOf(record));
  });
  socket.on('error', () => socket.destroy()).end(encodeRequest({ method: 'admin.Events', dest: 'dom0' }));
  await within(CONNECT_SECONDS, new Promise((resolve) => socket.once('data', resolve).once('close', resolve)));
  return () => void socket.destroy();
}
