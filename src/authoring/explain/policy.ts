import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { formatDiagnostic } from '../../base/diagnostics/format.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { byName, decide, isDom0, type Decision, type QrexecCall } from '../../dom0/policy/decide.ts';
import { readDomains } from '../../dom0/policy/domains.ts';
import { faultDiagnostic, loadPolicy } from '../../dom0/policy/load.ts';
import { checkCall } from '../../dom0/policy/rule.ts';
import type { Preview } from '../preview/preview.ts';
import { placeText, type Explanation } from './explanation.ts';

/** Such as "allowed, and goes to vault". */
export function decisionText({ action, target, choices = [], defaultTarget, reason, rule }: Decision): string {
  const user = rule?.parameters.get('user');
  if (action === 'allow') return `allowed, and goes to ${target}${user ? ` as the user ${user}` : ''}`;
  if (action === 'deny') return reason ? `denied: ${reason}` : 'denied';
  const offered = choices.map((choice) => (choice === defaultTarget ? `${choice} (the default)` : choice));
  return `asked: the user may refuse it, or send it to ${offered.length > 1 ? 'one of ' : ''}${offered.join(', ')}`;
}

/** What dom0's policy, as it is now, would do with a call. */
export async function explainPolicy({ inventory, dom0 }: Preview, asked: QrexecCall): Promise<Explanation> {
  checkCall(asked.service, asked.target);
  if (!inventory) {
    const hint = 'Run it in dom0 without --dom0-only, or with --sandbox DIR.';
    throw new QctlError('explain policy needs qubesd, for the qubes and their tags', { hint });
  }
  const [policy, domains] = await Promise.all([loadPolicy(dom0.context.host), readDomains(inventory.admin)]);
  const { service, target } = asked;
  const source = isDom0(asked.source) ? 'dom0' : byName(asked.source, domains);
  if (!domains.has(source))
    throw new QctlError(`there is no qube '${source}'`, { hint: didYouMean(source, domains.keys()) });
  const decided = decide(policy, domains, { service, source, target });
  const { rule, action, choices, defaultTarget, reason } = decided;
  const isUnknown = !target.startsWith('@') && !domains.has(byName(target, domains));
  return {
    subject: `${service} from ${source} to ${target}`,
    decision: {
      action,
      target: decided.target,
      file: rule?.file,
      line: rule?.line,
      user: rule?.parameters.get('user'),
      choices,
      default_target: defaultTarget,
      reason,
    },
    facts: [],
    ignored: [],
    notes: [
      `The call is ${decisionText(decided)}.`,
      ...(rule ? [`${placeText(rule)} decides: ${rule.text ?? 'it denies what it does not allow'}`] : []),
      ...policy.faults.map(faultDiagnostic).map(formatDiagnostic),
      ...(isUnknown ? [`There is no qube '${target}', so it counts as a call to @default.`] : []),
      ...(source === 'dom0' ? ["dom0's own calls, made with qrexec-client or qvm-run, need no policy."] : []),
    ],
  };
}
