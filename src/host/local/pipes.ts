import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import { mayAccess } from './system-call.ts';

/** Linux's flag for a handle on a file that is neither read nor written through it. */
const O_PATH = 0o10000000;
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

  open(): Pipe {
    if (this.#free.length === 0) this.#makeMore();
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

  #makeMore(): void {
    // In memory where possible, so that commands still run when the disk is full.
    const folder = fs.mkdtempSync(`${mayAccess('/dev/shm', fs.constants.W_OK) ? '/dev/shm' : os.tmpdir()}/qctl-`);
    try {
      const { error } = spawnSync('/usr/bin/mkfifo', ['-m', '666', ...BATCH], { cwd: folder, stdio: 'ignore' });
      if (error) throw error;
      this.#free.push(...BATCH.map((name) => fs.openSync(`${folder}/${name}`, O_PATH)));
    } finally {
      fs.rmSync(folder, { recursive: true });
    }
  }
}
