import { truthy } from '../../base/python/compare.ts';
import { toDict } from '../../base/python/data.ts';
import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import { WatchedDict } from '../../base/python/watched-dict.ts';
import { osGrains } from '../../dom0/pillar/os-grains.ts';
import type { Context } from '../../engine/context/context.ts';
import { collectGrains } from '../../minion/grains.ts';
import type { Qube } from '../../qubesd/qubes.ts';
import type { Assumptions } from './assumptions.ts';

/** Qubes gives each machine its qube's name as its host name. */
export const nameGrains = (name: string): PyDict =>
  toDict({ id: name, nodename: name, host: name, localhost: name, fqdn: name });

const machineGrains = (): { grains?: Promise<PyDict> } => ({});

async function knownGrains({ dom0 }: Context, name: string, qube: Qube | undefined): Promise<PyDict> {
  const known = nameGrains(name).set('kernel', 'Linux');
  for (const [key, value] of await osGrains(dom0?.qubes, qube)) if (truthy(value)) known.set(key, value);
  return known;
}

/** What dom0 can know of a qube's grains. For any other this machine's value is the guess, and reading it is an assumption. */
export async function qubeGrains(
  dom0: Context,
  name: string,
  qube: Qube | undefined,
  assumptions: Assumptions,
): Promise<{ grains: PyDict; knowsSystem: boolean }> {
  const known = await knownGrains(dom0, name, qube);
  const kept = dom0.memo.of(machineGrains);
  const guesses = await (kept.grains ??= collectGrains(dom0.host, dom0.id, dom0.settings.with({ grains: {} })));
  const grains = new WatchedDict(new PyDict([...guesses, ...known]), (key) => {
    if (key === undefined) assumptions.note('its grains', 'grains');
    else if (!known.has(key)) assumptions.note(`the grain '${str(key)}'`, str(key));
  });
  return { grains, knowsSystem: known.has('os') };
}
