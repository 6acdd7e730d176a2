import { connect } from 'node:net';
import { timeLimit } from '../base/async/within.ts';
import { QctlError } from '../base/diagnostics/diagnostic.ts';
import { printableLine } from '../base/diagnostics/printable.ts';

export const MAX_REQUEST_BYTES = 65_536;
export const MAX_REPLY_BYTES = 16 * 1024 * 1024;
export const CALL_SECONDS = 120;
/** For calls that copy a disk or wait for a qube. */
export const SLOW_CALL_SECONDS = 3600;
const SLOW_CALL = /^admin\.vm\.(Create|Start|Shutdown|Kill|Remove|volume\.(CloneTo|Resize))/;

/** qubesd raised an exception. Match on `kind`, its class: the messages change between releases. */
export class QubesdError extends QctlError {
  constructor(
    readonly kind: string,
    message: string,
    hint?: string,
  ) {
    super(message, { hint });
  }
}

/** The `kind` of a reply of zero bytes, which is how qubesd answers most faults that it has no exception for. */
export const EMPTY_REPLY = 'EmptyReply';
/** The `kind` where qubesd could not be reached or did not answer in time. */
export const UNREACHABLE = 'Unreachable';

export function isQubesdError(error: unknown, ...kinds: string[]): error is QubesdError {
  return error instanceof QubesdError && kinds.includes(error.kind);
}

export interface AdminRequest {
  readonly method: string;
  readonly dest: string;
  readonly arg?: string;
  readonly payload?: string;
}

export function encodeRequest({ method, dest, arg = '', payload = '' }: AdminRequest): Buffer {
  for (const word of [arg, dest]) {
    if (/[^!-~]/.test(word)) throw new QctlError(`'${printableLine(word)}' may hold only ASCII, and no space`);
  }
  const bytes = Buffer.from(`${method}+${arg} dom0 name ${dest}\0${payload}`);
  if (bytes.length <= MAX_REQUEST_BYTES) return bytes;
  throw new QctlError(`${method} for ${dest} is ${bytes.length} bytes, and qubesd takes at most ${MAX_REQUEST_BYTES}`);
}

function decodeReply(reply: Buffer, { method, dest, arg }: AdminRequest): string {
  const text = reply.toString();
  if (text.startsWith('0\0')) return text.slice(2);
  const [status, kind, , message] = text.split('\0');
  if (status === '2' && kind) throw new QubesdError(kind, printableLine(message || kind));
  const what = reply.length === 0 ? 'gave no answer to' : 'gave an unreadable answer to';
  const hint = "The reason is in 'journalctl -u qubesd'.";
  throw new QubesdError(EMPTY_REPLY, `qubesd ${what} ${method}${arg ? `+${arg}` : ''} for ${dest}`, hint);
}

/** Speaks the Admin API over qubesd's socket, one call to a connection. */
export class AdminClient {
  constructor(readonly socketPath: string) {}

  async call(method: string, dest = 'dom0', arg = '', payload = ''): Promise<string> {
    const request = { method, dest, arg, payload };
    const seconds = SLOW_CALL.test(method) ? SLOW_CALL_SECONDS : CALL_SECONDS;
    return decodeReply(await this.exchange(encodeRequest(request), seconds), request);
  }

  private exchange(request: Buffer, seconds: number): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      let size = 0;
      const socket = connect(this.socketPath);
      const fail = (why: string): void => {
        socket.destroy();
        reject(new QubesdError(UNREACHABLE, `qubesd ${why}`, "See 'systemctl status qubesd'."));
      };
      const limit = timeLimit(seconds, () => fail(`did not answer within ${seconds} s`));
      socket.on('close', () => limit.cancel());
      socket.on('data', (chunk: Buffer) => {
        chunks.push(chunk);
        if ((size += chunk.length) > MAX_REPLY_BYTES) fail(`sent more than ${MAX_REPLY_BYTES} bytes`);
      });
      socket.on('end', () => resolve(Buffer.concat(chunks)));
      socket.on('error', ({ code }: NodeJS.ErrnoException) => {
        if (code === 'ECONNRESET' || code === 'EPIPE') resolve(Buffer.alloc(0));
        else fail(`cannot be reached at ${this.socketPath} (${code})`);
      });
      socket.end(request);
    });
  }
}
