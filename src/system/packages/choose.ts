import type { Context } from '../../context/context.ts';
import { QctlError } from '../../diagnostics/diagnostic.ts';
import { str } from '../../render/python/repr.ts';
import { runChecked } from '../tool.ts';
import { Apt } from './apt.ts';
import { Dnf } from './dnf.ts';
import { DOM0_UPDATE, Dom0Update } from './dom0-update.ts';
import type { PackageManager } from './manager.ts';

export function osFamily({ grains }: Context): 'Debian' | 'RedHat' {
  const family = str(grains.get('os_family') ?? null);
  if (family === 'Debian' || family === 'RedHat') return family;
  const hint = 'qctl drives apt and dnf. Use cmd.run for another package manager.';
  throw new QctlError(`packages cannot be managed where the os_family grain is ${family}`, { hint });
}

export async function chooseManager(context: Context): Promise<PackageManager> {
  const { host, dom0 } = context;
  if (osFamily(context) === 'Debian') {
    return new Apt(context, (await runChecked(host, ['dpkg', '--print-architecture'])).trim());
  }
  const program = (await host.which('dnf5')) ? 'dnf5' : 'dnf';
  return dom0 && (await host.which(DOM0_UPDATE)) ? new Dom0Update(context, program) : new Dnf(context, program);
}
