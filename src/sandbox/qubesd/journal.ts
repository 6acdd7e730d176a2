import fs from 'node:fs';
import { printableLine } from '../../base/diagnostics/printable.ts';
import type { Layout } from '../layout.ts';
import type { Fleet } from '../model/fleet.ts';
import { saveState } from '../model/state.ts';

/** A daemon that finds a longer log starts a new one. */
export const MAX_LOG_BYTES = 16 * 1024 * 1024;

/** What the daemon puts on disk: its state, and a line in var/log/qubesd.log for each call and event. */
export class Journal {
  private readonly log: number;

  constructor(
    private readonly layout: Layout,
    private readonly fleet: Fleet,
  ) {
    const file = `${layout.folder}/var/log/qubesd.log`;
    fs.mkdirSync(`${layout.folder}/var/log`, { recursive: true });
    this.log = fs.openSync(file, (fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES ? 'w' : 'a');
    fleet.listeners.add(({ name, subject, details }) => {
      this.note('event', name, subject || (details.vm ?? 'dom0'));
      // These also happen outside any call.
      if (/^domain-(spawn|shutdown|delete|paused)$/.test(name)) this.save();
    });
  }

  note(kind: 'call' | 'event' | 'refused', ...words: string[]): void {
    fs.writeSync(this.log, `${new Date().toISOString()} ${kind} ${printableLine(words.join(' '))}\n`);
  }

  save(): void {
    if (fs.existsSync(this.layout.lock)) saveState(this.layout, this.fleet.state);
  }
}
