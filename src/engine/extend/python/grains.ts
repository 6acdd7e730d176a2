import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { PyDict } from '../../../base/python/dict.ts';
import type { Context } from '../../context/context.ts';
import { HostLostError } from '../../host/host.ts';
import { PythonSession } from './session.ts';

/** As in Salt, a grains module that fails is only told of. The grains file and the setting `grains` win over them. */
export async function collect(context: Context, paths: readonly string[]): Promise<void> {
  const { grains, settings, emit } = context;
  const warn = ({ message, location, trail }: QctlError): void =>
    emit({
      type: 'warning',
      diagnostic: { message: `some grains of _grains are missing: ${message}`, location, trail },
    });
  try {
    const message = { type: 'grains', paths };
    const served = await PythonSession.request(context, { message, enters: paths, onlyLooks: true });
    if (served.type === 'raised') throw served.errorOf(served.failure);
    if (served.type !== 'returned' || !(served.value instanceof PyDict)) return;
    for (const failure of served.failures ?? []) warn(served.errorOf(failure));
    for (const [key, value] of served.exchange.made(served.value)) {
      const isStatic = key === 'id' || grains.originOf(key) !== undefined || settings.dict('grains').has(key);
      if (!isStatic) grains.set(key, value);
    }
  } catch (error) {
    if (error instanceof HostLostError || !(error instanceof QctlError)) throw error;
    warn(error);
  }
}
