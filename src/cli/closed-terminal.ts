import { closeSync, fstatSync } from 'node:fs';
import { isatty } from 'node:tty';

/**
 * As it exits, Node restores the modes of each terminal that it began with, and aborts if one has been closed. It leaves
 * alone a stream that is no longer open. A closed terminal is still a device, but no terminal any more.
 */
export function letGoOfClosedTerminal(): void {
  for (const descriptor of [0, 1, 2]) {
    if (fstatSync(descriptor).isCharacterDevice() && !isatty(descriptor)) closeSync(descriptor);
  }
}
