import { QctlErrors } from '../../base/diagnostics/diagnostic.ts';
import { counted } from '../../base/diagnostics/wording.ts';
import { policyWarnings } from '../../dom0/policy/advice.ts';
import { readDomains } from '../../dom0/policy/domains.ts';
import { faultDiagnostic, loadPolicy } from '../../dom0/policy/load.ts';
import type { Context } from '../../engine/context/context.ts';
import { examine, type TellCheck } from './finding.ts';

const TOPIC = 'qrexec policy';

/** That Qubes can read the policy, and that its rules can match. */
export async function checkPolicy({ host, dom0 }: Context, tell: TellCheck): Promise<void> {
  const admin = dom0?.qubes;
  if (!admin) return;
  await examine(tell, TOPIC, 'Correct that line.', async () => {
    const policy = await loadPolicy(host);
    const [first, ...rest] = policy.faults.map((fault) =>
      faultDiagnostic({ ...fault, message: `${fault.message}, so Qubes denies every call` }),
    );
    if (first) throw new QctlErrors([first, ...rest]);
    // A qubesd that does not answer is a fault of its own.
    const domains = await readDomains(admin).catch(() => undefined);
    for (const warning of policyWarnings(policy, domains))
      tell({ level: 'warning', topic: TOPIC, ...faultDiagnostic(warning) });
    return `Qubes can read its ${counted(policy.rules.length, 'rule')}`;
  });
}
