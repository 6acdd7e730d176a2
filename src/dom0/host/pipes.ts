import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import { mayAccess, O_PATH } from './system-call.ts';

const BATCH = ['a', 'b', 'c', 'd'];

export interface Pipe {
  readonly reader: net.Socket;
  /** The end for the child. Close it once the child has started. */
  readonly writer: number;
}

/**
 * Real pipes for the output of commands. Node would give them sockets, on which `echo > /dev/stderr` fails.
 * They are named pipes whose names are gone, and each is used again once it has been read to its end.
 */
export class Pipes {
  readonly #free: number[] = [];

  async open(count: number): Promise<Pipe[]> {
    while (this.#free.length < count) await this.#makeMore();
    return Array.from({ length: count }, () => this.#take());
  }

  #take(): Pipe {
    const handle = this.#free.pop()!;
    const path = `/proc/self/fd/${handle}`;
    const fd = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    const writer = fs.openSync(path, fs.constants.O_WRONLY);
    const reader = new net.Socket({ fd, readable: true, writable: false });
    reader.on('close', () => (reader.readableEnded ? this.#free.push(handle) : fs.closeSync(handle)));
    return { reader, writer };
  }

  close(): void {
    for (const handle of this.#free.splice(0)) fs.closeSync(handle);
  }

  async #makeMore(): Promise<void> {
    const { execa } = await import('execa');
    // In memory where possible, so that commands still run when the disk is full.
    const folder = fs.mkdtempSync(`${mayAccess('/dev/shm', fs.constants.W_OK) ? '/dev/shm' : os.tmpdir()}/qctl-`);
    try {
      await execa('/usr/bin/mkfifo', ['-m', '666', ...BATCH], { cwd: folder, stdio: 'ignore' });
      this.#free.push(...BATCH.map((name) => fs.openSync(`${folder}/${name}`, O_PATH)));
    } finally {
      fs.rmSync(folder, { recursive: true });
    }
  }
}
