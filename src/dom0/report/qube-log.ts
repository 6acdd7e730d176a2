import { closeSync, constants, mkdirSync, openSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describeError, formatDiagnostic } from '../../base/diagnostics/format.ts';
import { printable, printableLine } from '../../base/diagnostics/printable.ts';
import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import type { RunEvent, TargetOutcome } from '../run/events.ts';
import type { Run } from '../run/run.ts';

/** What one run adds to a log, so that a qube cannot fill dom0's disk. Its verdict is always written. */
export const MAX_LOGGED_BYTES = 16 * 1024 * 1024;

const APPEND = constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT | constants.O_NOFOLLOW;

/** Local time, as Python's logging writes it. */
function timestamp(now = new Date()): string {
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, -1).replace('T', ' ').replace('.', ',');
}

const linesIn = (text: string): string[] => printable(text).split('\n');

function outline(value: Value, indent: string, add: (line: string) => void): void {
  if (Array.isArray(value) && value.length > 0) value.forEach((item) => outline(item, indent, add));
  else if (value instanceof PyDict && value.size > 0) {
    value.forEach((item, key) => {
      const isShort =
        typeof item === 'string' ? !item.includes('\n') : !(item instanceof PyDict || Array.isArray(item));
      add(`${indent}${str(key)}:${isShort ? ` ${str(item)}` : ''}`);
      if (!isShort) outline(item, `${indent}  `, add);
    });
  } else linesIn(str(value)).forEach((line) => add(indent + line));
}

/** A qube's log, in qubesctl's line forms. Each line is written as it happens, so a run that is killed leaves them. */
class QubeLog {
  #descriptor: number | undefined;
  #room = MAX_LOGGED_BYTES;

  constructor(
    private readonly file: string,
    private readonly warn: (message: string) => void,
  ) {
    this.attempt(() => {
      mkdirSync(path.dirname(this.file), { recursive: true });
      this.#descriptor = openSync(this.file, APPEND, 0o660);
    });
  }

  calling(command: string): void {
    this.write([`calling '${command}'...`]);
  }

  event(event: RunEvent): void {
    if (event.type === 'warning') this.output(linesIn(`warning: ${formatDiagnostic(event.diagnostic)}`));
    else if (event.type === 'log') this.output(linesIn(`${event.level}: ${event.message}`));
    else if (event.type === 'state-started') this.output([`running ${event.id} (${event.fn})`]);
  }

  close({ value, notes, verdict, reason, exitCode }: TargetOutcome): void {
    const lines: string[] = [];
    outline(value, '', (line) => lines.push(line));
    this.output(lines);
    if (this.#room < 0) this.write([`output: cut short after ${MAX_LOGGED_BYTES} bytes`]);
    const ending = [...notes.map((note) => `note: ${note}`), `${verdict.toUpperCase()}${reason ? ` (${reason})` : ''}`];
    this.write([...ending.map((line) => `output: ${printableLine(line)}`), `exit code: ${exitCode}`]);
    this.release();
  }

  private output(lines: readonly string[]): void {
    const kept: string[] = [];
    const overhead = `${timestamp()} output: \n`.length;
    for (const line of lines) {
      this.#room -= Buffer.byteLength(line) + overhead;
      if (this.#room < 0) break;
      kept.push(`output: ${line}`);
    }
    this.write(kept);
  }

  private write(lines: readonly string[]): void {
    const [descriptor, time] = [this.#descriptor, timestamp()];
    if (descriptor === undefined) return;
    const text = lines.map((line) => `${time} ${printable(line).replaceAll('\n', ' ')}\n`).join('');
    this.attempt(() => writeFileSync(descriptor, text));
  }

  /** A log that cannot be written is no reason to leave a qube half configured. */
  private attempt(act: () => void): void {
    try {
      act();
    } catch (error) {
      this.release();
      this.warn(`cannot write the log ${this.file}: ${describeError(error)}`);
    }
  }

  private release(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}

/** A listener that keeps the log of each qube, from its call to its verdict. */
export function keepLogs(run: Run): (event: RunEvent) => void {
  const logs = new Map<string, QubeLog>();
  return (event) => {
    const { target } = event;
    if (event.type === 'called') {
      const warn = (message: string): void => run.emit({ target, type: 'warning', diagnostic: { message } });
      logs.set(target, new QubeLog(event.logFile, warn));
      logs.get(target)?.calling(event.command);
    } else if (event.type === 'done') logs.get(target)?.close({ ...event.outcome, value: event.maskedValue });
    else logs.get(target)?.event(event);
  };
}
