import type { Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { formatLocation } from '../../base/diagnostics/format.ts';
import { printableLine } from '../../base/diagnostics/printable.ts';
import { counted, firstFew } from '../../base/diagnostics/wording.ts';
import { compareText } from '../../base/python/text.ts';

/** Targets named on one line of text. JSON has them all. */
export const MAX_TARGETS_SHOWN = 5;

/** A note says what could not be checked. */
export type Severity = 'error' | 'warning' | 'note';

export interface Finding {
  readonly file: string | null;
  readonly line: number | null;
  readonly column: number | null;
  readonly severity: Severity;
  readonly message: string;
  readonly hint: string | null;
  readonly targets: string[];
}

export type ReportFinding = (severity: Severity, diagnostic: Diagnostic) => void;

/** Holds each finding once, with the targets that it is true of. */
export class Findings {
  readonly #found = new Map<string, Finding>();

  add(severity: Severity, { message, location, hint, trail = [] }: Diagnostic, target?: string): void {
    const [file = null, line = null, column = null] = location
      ? [location.file, location.line ?? 1, location.column ?? 1]
      : [];
    const way = trail.map((step) => ` (${step.what} ${formatLocation(step.location)})`).join('');
    const key = JSON.stringify([file, line, column, severity, message + way]);
    const finding = this.#found.get(key) ?? {
      file,
      line,
      column,
      severity,
      message: message + way,
      hint: hint ?? null,
      targets: [],
    };
    if (target !== undefined && !finding.targets.includes(target)) finding.targets.push(target);
    this.#found.set(key, finding);
  }

  /** By file and line. */
  list(mask: (text: string) => string): Finding[] {
    return [...this.#found.values()]
      .map((finding) => ({ ...finding, message: mask(finding.message), hint: finding.hint && mask(finding.hint) }))
      .sort((a, b) => compareText(a.file ?? '', b.file ?? '') || a.line! - b.line! || a.column! - b.column!);
  }
}

export function findingLine({ file, line, column, severity, message, hint, targets }: Finding): string {
  const names = firstFew(targets, MAX_TARGETS_SHOWN);
  const text = hint ? `${message.replace(/\.$/, '')}. ${hint}` : message;
  return printableLine(
    `${file === null ? 'qctl' : `${file}:${line}:${column}`}: ${severity}: ${text}${names && ` [${names}]`}`,
  );
}

export function tally(findings: readonly Finding[]): string {
  const count = (severity: Severity): number => findings.filter((finding) => finding.severity === severity).length;
  return `${counted(count('error'), 'error')}, ${counted(count('warning'), 'warning')}${count('note') > 0 ? `, ${count('note')} not checked in full` : ''}`;
}
