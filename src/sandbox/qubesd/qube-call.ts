// dom0's side of a call from a qube. It runs in dom0, where the policy is, with the call's streams as its own.
import { localHost } from '../../dom0/host/local-host.ts';
import { decide } from '../../dom0/policy/decide.ts';
import { readDomains } from '../../dom0/policy/domains.ts';
import { loadPolicy } from '../../dom0/policy/load.ts';
import { splitToken } from '../../dom0/policy/rule.ts';
import { machineSite } from '../../dom0/settings/site.ts';
import { AdminClient } from '../../qubesd/client.ts';
import { statusOf } from '../commands.ts';
import { inPlainFolder } from '../folder/site.ts';
import qrexecAgent from '../scripts/qrexec-agent.sh' with { type: 'text' };

const QREXEC_FAILED = 125;
const REFUSED = 126;

/** Resolves to the call's exit status. */
export async function serveQubeCall([source = '', requested = '', given = '']: readonly string[]): Promise<number> {
  const [machine, root] = [machineSite(process.env), process.env.QCTL_FOLDER_ROOT];
  const site = root ? inPlainFolder(machine, root) : machine;
  const admin = new AdminClient(site.qubesdSocket);
  // As on Qubes, a character that a name cannot have is replaced before the policy sees it.
  const service = given.replace(/[^\w.+-]/g, '_');
  const call = { service, source, target: requested.replace(/^\$/, '@') || '@default' };
  const { action, target, rule } = decide(
    await loadPolicy(site.adaptHost(localHost())),
    await readDomains(admin),
    call,
  );
  if (target === undefined) {
    const why = action === 'ask' ? ': the policy would ask, and the sandbox has nobody to answer' : '';
    process.stderr.write(`Request refused${why}\n`);
    return REFUSED;
  }
  const command = `QUBESRPC ${service} ${source}`;
  if (target === 'dom0') return statusOf('sh', ['-c', qrexecAgent, 'qrexec-agent', 'root', command], 'inherit');

  const [isDisposable, name] = splitToken(target);
  let qube = name;
  try {
    if (isDisposable) qube = await admin.call('admin.vm.CreateDisposable', name);
    await admin.call('admin.vm.Start', qube);
  } catch (error) {
    process.stderr.write(`${target} did not start: ${(error as Error).message}\n`);
    return QREXEC_FAILED;
  }
  const flags = [...(isDisposable ? ['-k'] : []), '-d', qube];
  return statusOf(site.qrexecClient, [...flags, `${rule?.parameters.get('user') || 'DEFAULT'}:${command}`], 'inherit');
}
