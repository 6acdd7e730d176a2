import { diagnosticsOf, type Diagnostic } from '../../base/diagnostics/diagnostic.ts';

/** What one check came to. For a fault or a warning, `hint` is the fix. */
export interface CheckResult extends Diagnostic {
  readonly level: 'ok' | 'warning' | 'fault';
  readonly topic: string;
}

export type TellCheck = (finding: CheckResult) => void;

/** Runs a check that resolves to what it found in order, or throws. Resolves to whether it passed. */
export async function examine(
  tell: TellCheck,
  topic: string,
  fix: string,
  check: () => Promise<string> | string,
): Promise<boolean> {
  try {
    tell({ level: 'ok', topic, message: await check() });
    return true;
  } catch (error) {
    for (const { message, location, hint = fix } of diagnosticsOf(error))
      tell({ level: 'fault', topic, message, location, hint });
    return false;
  }
}
