import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import type { PyDict } from '../../../base/python/dict.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { pillarRequests } from '../../../engine/context/pillar-request.ts';
import { decrypt } from '../../../engine/sls/decrypt.ts';
import { mergePillars } from '../../../engine/sls/merge-pillars.ts';

export const environmentArgs = {
  pillarenv: arg.string('Read this pillar environment alone.'),
  saltenv: arg.string('Stands for `pillarenv` where the setting `pillarenv_from_saltenv` is on.'),
};

type PillarChoice = ArgValues<typeof environmentArgs> & { readonly pillar?: PyDict; readonly pillar_enc?: string };

/** The pillar, rendered anew. A qube's worker, and a pillar file itself, can only have the one that they were given. */
export async function freshPillar(
  context: Context & { fromCommandLine?: boolean },
  given: PillarChoice,
): Promise<PyDict> {
  const { pillarenv, saltenv, pillar: override } = given;
  const encrypted = given.pillar_enc !== undefined;
  const { settings } = context;
  const wanted = pillarenv ?? (settings.flag('pillarenv_from_saltenv') ? saltenv : undefined);
  const earlier = pillarRequests.get(context.pillar);
  if (earlier && context.dom0) {
    const request = { pillarenv: wanted ?? earlier.pillarenv, ...(override && { override, encrypted }) };
    return context.dom0.renderPillar(context, { ...earlier, ...request, readsItself: true });
  }
  // On the command line, the coordinator has rendered the wanted environment already.
  if (context.renderDepth && wanted !== undefined && wanted !== settings.string('pillarenv')) {
    throw new QctlError(`the pillar environment '${wanted}' cannot be read from this template`, {
      hint: `A qube's pillar is rendered once, in dom0. Put pillarenv=${wanted} on the command line instead.`,
    });
  }
  // The same goes for what the command line gives encrypted.
  if (override && encrypted && context.fromCommandLine) return context.pillar;
  if (override && encrypted) await decrypt(context, override);
  return override ? mergePillars(settings, [context.pillar, override]) : context.pillar;
}

export function pillarIn(context: Context, wanted: PillarChoice): PyDict | Promise<PyDict> {
  return wanted.pillarenv === undefined && wanted.saltenv === undefined ? context.pillar : freshPillar(context, wanted);
}
