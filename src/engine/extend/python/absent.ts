import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import type { PythonKind } from '../../host/python.ts';
import type { Served } from './session.ts';

/** No Python module has the name on this target. */
type Absent = Extract<Served, { type: 'absent' }>;

export function unavailable(served: Absent, kind: PythonKind, name: string): QctlError {
  const missing = `the ${kind} '${name}' is not available`;
  if (!served.failure) return new QctlError(missing);
  const error = served.errorOf(served.failure);
  return new QctlError(`${missing}, as its module did not load: ${error.message}`, error);
}

/** For where the built-in one serves instead. That needs no warning if the module's `__virtual__` has said so. */
export function warnOfBroken(served: Absent, kind: PythonKind, name: string): void {
  if (!served.isBroken || !served.failure) return;
  const { message: why, location } = served.errorOf(served.failure);
  const message = `the built-in ${kind} '${name}' is used, as the tree's did not load: ${why}`;
  served.exchange.context.emit({ type: 'warning', diagnostic: { message, location } });
}
