import type { Program } from '../../protocol/from-worker/program.ts';
import { encodeRequest, type AdminClient, type AdminRequest } from '../../qubesd/client.ts';
import { startProgram } from '../job/start-program.ts';

/** Waits for its input to end, and hands the last line, if that is not empty, to the command. */
const WAIT = 'while read -r line; do last=$line; done; [ -z "$last" ] || exec "$@" "$last"';
const SEND = `(async ([, socket, requests]) => {
  for (const request of JSON.parse(requests))
    await new Promise((next) => require('net').connect(socket).on('error', next).on('close', next).end(request).resume());
})(process.argv)`;

/** Calls to qubesd that a waiting shell makes if this process dies, by `kill -9` too. */
export class LastWill {
  #shell: Promise<Program> | undefined;

  constructor(private readonly admin: AdminClient) {}

  /** Replaces the calls. */
  async set(requests: readonly AdminRequest[]): Promise<void> {
    this.#shell ??= startProgram('sh', [
      '-c',
      WAIT,
      'qctl-last-will',
      process.execPath,
      '-e',
      SEND,
      this.admin.socketPath,
    ]);
    (await this.#shell).stdin.write(
      `${JSON.stringify(requests.map((request) => encodeRequest(request).toString()))}\n`,
    );
  }

  async revoke(): Promise<void> {
    await (await this.#shell?.catch(() => undefined))?.end();
  }
}
