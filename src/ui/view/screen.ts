import { Writable } from 'node:stream';

const ENTER = '\x1b[?1049h\x1b[?25l';
const LEAVE = '\x1b[?25h\x1b[?1049l';
const WIPE = '\x1b[H\x1b[2J';

export function terminalSize(): { columns: number; rows: number } {
  return { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
}

/** The terminal's second screen, so that the view leaves the scrollback as it found it. */
export class Screen extends Writable {
  readonly isTTY = true;
  /** Ink erases the scrollback when a frame is taller than this, as one is for a moment when a window shrinks. */
  readonly rows = Infinity;
  readonly #leave = (): void => void process.stdout.write(LEAVE);

  constructor() {
    super({ write: (chunk: Buffer, _, done) => done(void process.stdout.write(chunk)) });
    process.stdout.write(ENTER + WIPE);
    process.on('exit', this.#leave);
  }

  get columns(): number {
    return terminalSize().columns;
  }

  wipe(): void {
    process.stdout.write(WIPE);
  }

  leave(): void {
    process.off('exit', this.#leave);
    this.#leave();
  }
}
