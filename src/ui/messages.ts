import type { Diagnostic } from '../base/diagnostics/diagnostic.ts';
import { formatDiagnostic } from '../base/diagnostics/format.ts';
import { printable } from '../base/diagnostics/printable.ts';
import { LOG_LEVELS, type LogLevel } from '../engine/context/events.ts';

/** Salt's other names for a level. */
const SAME_AS: Readonly<Record<string, LogLevel>> = {
  all: 'trace',
  garbage: 'trace',
  profile: 'debug',
  warn: 'warning',
};

export const LOG_LEVEL_NAMES = ['quiet', ...LOG_LEVELS, ...Object.keys(SAME_AS)];

export function indented(text: string): string {
  return text.replace(/^(?=.)/gm, '  ');
}

/** Warnings and log lines, on stderr. */
export class Messages {
  readonly #least: number;
  readonly #warned = new Set<string>();
  /** The live view takes this over while it has the terminal. */
  write = (text: string): void => void process.stderr.write(text);

  constructor(level = 'warning') {
    const index = LOG_LEVELS.findIndex((name) => name === (SAME_AS[level] ?? level));
    this.#least = level === 'quiet' ? Infinity : index < 0 ? LOG_LEVELS.indexOf('warning') : index;
  }

  /** `qube` names the target that said it, where that is not dom0. */
  log(level: LogLevel, message: string, qube?: string): void {
    if (LOG_LEVELS.indexOf(level) < this.#least) return;
    const text = printable(message).replaceAll('\n', '\n  ');
    this.write(`${level}${qube ? ` (${qube})` : ''}: ${text}\n`);
  }

  /** What the user should know before a run, unless warnings are hidden. */
  notice(message: string): void {
    if (LOG_LEVELS.indexOf('warning') >= this.#least) this.write(`qctl: ${printable(message)}\n`);
  }

  /** Many qubes read the same files, so each warning is given once. */
  warn(diagnostic: Diagnostic, qube?: string): void {
    const text = formatDiagnostic(diagnostic);
    if (!this.#warned.has(text)) this.log('warning', text, qube);
    this.#warned.add(text);
  }
}
