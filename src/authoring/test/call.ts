import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { decide } from '../../dom0/policy/decide.ts';
import { readDomains } from '../../dom0/policy/domains.ts';
import { loadPolicy } from '../../dom0/policy/load.ts';
import { DECIDED, splitToken } from '../../dom0/policy/rule.ts';
import type { Host } from '../../engine/host/host.ts';
import type { AdminClient } from '../../qubesd/client.ts';
import { placeText } from '../explain/explanation.ts';
import { decisionText } from '../explain/policy.ts';
import type { CallWish } from './expectation.ts';
import type { Mismatch } from './look.ts';

/** Asks dom0's policy, and so needs neither root nor a running qube. */
export async function lookAtCall(
  dom0: Host,
  admin: AdminClient,
  { qube, subject, to, is, reaches }: CallWish & { readonly qube: string; readonly subject: string },
): Promise<Mismatch[]> {
  const [policy, domains] = await Promise.all([loadPolicy(dom0), readDomains(admin)]);
  // Either of these would let a call pass for denied, whatever the rules say.
  const [[fault], [, name]] = [policy.faults, splitToken(to)];
  if (fault) throw new QctlError(`Qubes cannot read the policy: ${placeText(fault)}: ${fault.message}`);
  if (name && !domains.has(name))
    throw new QctlError(`there is no qube '${name}'`, { hint: didYouMean(name, domains.keys()) });

  const decided = decide(policy, domains, { service: subject, source: qube, target: to });
  if (decided.action === is && (reaches === undefined || reaches === decided.target)) return [];
  const wanted = `that the call to ${to} is ${DECIDED[is]}${reaches ? `, and goes to ${reaches}` : ''}`;
  const { rule } = decided;
  return [{ wanted, found: `it is ${decisionText(decided)}`, hint: rule && `${placeText(rule)} decides.` }];
}
