import { diagnosticsOf, type Diagnostic, type SourceLocation } from './diagnostic.ts';

const EXCERPT_WIDTH = 160;

export function formatLocation({ file, line, column }: SourceLocation): string {
  return [file, line, line === undefined ? undefined : column].filter((part) => part !== undefined).join(':');
}

function excerpt({ line, column, sourceLine }: SourceLocation): string[] {
  if (sourceLine === undefined || line === undefined) return [];
  const start = Math.max(0, (column ?? 0) - EXCERPT_WIDTH + 20);
  const text = sourceLine.slice(start, start + EXCERPT_WIDTH).replaceAll('\t', ' ');
  const rows = [`  ${line} | ${text.trimEnd()}`];
  if (column !== undefined) rows.push(`  ${' '.repeat(String(line).length)} | ${'^'.padStart(column - start)}`);
  return rows;
}

export function formatDiagnostic({ message, location, hint, trail = [] }: Diagnostic): string {
  return [
    location ? `${formatLocation(location)}: ${message}` : message,
    ...(location ? excerpt(location) : []),
    ...trail.map((step) => `  ${step.what} ${formatLocation(step.location)}`),
    ...(hint ? [hint] : []),
  ].join('\n');
}

/** The full text of whatever was thrown. */
export function describeError(thrown: unknown): string {
  return diagnosticsOf(thrown).map(formatDiagnostic).join('\n');
}
