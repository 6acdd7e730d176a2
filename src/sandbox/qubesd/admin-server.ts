import { createServer, type Server, type Socket } from 'node:net';
import { EMPTY_REPLY, MAX_REQUEST_BYTES, QubesdError } from '../../qubesd/client.ts';
import type { QubesEvent } from '../../qubesd/events.ts';
import { refuse } from '../model/errors.ts';
import { checkName, type Fleet } from '../model/fleet.ts';
import type { QubeRecord } from '../model/state.ts';
import type { AdminMethod, System } from './call.ts';
import { annotationMethods } from './calls/annotations.ts';
import { deviceMethods } from './calls/devices.ts';
import { firewallMethods } from './calls/firewall.ts';
import { powerMethods } from './calls/power.ts';
import { propertyMethods } from './calls/properties.ts';
import { qubeMethods } from './calls/qubes.ts';
import { volumeMethods } from './calls/volumes.ts';
import type { Journal } from './journal.ts';

const FAMILIES = [
  qubeMethods,
  powerMethods,
  propertyMethods,
  annotationMethods,
  firewallMethods,
  volumeMethods,
  deviceMethods,
];
const HEADER = /^([\w.]+)(?:\+([!-~]*))? dom0 name ([!-~]+)\0/;
const ONLY_READS = /\.(List\w*|Get\w*|CheckWithTemplate|CurrentState|Info|Available|Assigned|Attached)$/;

function destinationOf(fleet: Fleet, name: string): QubeRecord {
  if (name.startsWith('uuid:')) return fleet.all.find(({ uuid }) => name === `uuid:${uuid}`) ?? fleet.get(name);
  checkName(name);
  return fleet.get(name);
}

function checkCall({ takes, to }: AdminMethod, qube: QubeRecord, arg: string, payload: string): void {
  if (arg && takes !== 'arg' && takes !== 'both') refuse('this call takes no argument');
  if (payload && takes !== 'payload' && takes !== 'both') refuse('this call takes no payload');
  if (to && (to === 'dom0') !== (qube.klass === 'AdminVM')) refuse(`this call cannot be sent to ${qube.name}`);
}

function streamEvents(fleet: Fleet, qube: QubeRecord, socket: Socket): void {
  const send = ({ subject, name, details }: QubesEvent): void =>
    void socket.write(['1', subject, name, ...Object.entries(details).flat(), '\0'].join('\0'));
  const listener = (event: QubesEvent): void => {
    if (qube.klass === 'AdminVM' || event.subject === qube.name) send(event);
  };
  send({ subject: '', name: 'connection-established', details: {} });
  fleet.listeners.add(listener);
  socket.on('close', () => fleet.listeners.delete(listener));
}

/** The Admin API on a socket: one call to a connection, answered once the caller has closed its side. */
export function adminServer(system: System, journal: Journal): Server {
  const { fleet } = system;
  const methods = new Map(FAMILIES.flatMap((family) => Object.entries(family)));

  async function answer(request: Buffer, socket: Socket): Promise<void> {
    if (request.length > MAX_REQUEST_BYTES) refuse('the request is too large');
    const text = request.toString();
    const [header, name = '', arg = '', dest = ''] = HEADER.exec(text) ?? refuse('the request has no header');
    journal.note('call', `${name}+${arg}`, dest);
    if (name === 'admin.Events') return streamEvents(fleet, destinationOf(fleet, dest), socket);
    const method = methods.get(name) ?? refuse(`there is no method ${name}`);
    const [qube, payload] = [destinationOf(fleet, dest), text.slice(header.length)];
    checkCall(method, qube, arg, payload);
    let body;
    try {
      body = await method.answer({ ...system, qube, arg, payload });
    } finally {
      if (!ONLY_READS.test(name)) journal.save();
    }
    socket.end(`0\0${body ?? ''}`);
  }

  function answerWith(error: unknown, socket: Socket): void {
    if (error instanceof QubesdError && error.kind !== EMPTY_REPLY)
      socket.end(`2\0${error.kind}\0\0${error.message}\0`);
    else {
      journal.note('refused', (error as Error).message);
      socket.end();
    }
  }

  return createServer({ allowHalfOpen: true }, (socket) => {
    const chunks: Buffer[] = [];
    socket.on('data', (chunk: Buffer) =>
      socket.bytesRead > 2 * MAX_REQUEST_BYTES ? socket.destroy() : chunks.push(chunk),
    );
    socket.on('end', () => void answer(Buffer.concat(chunks), socket).catch((error) => answerWith(error, socket)));
    socket.on('error', () => socket.destroy());
  });
}
