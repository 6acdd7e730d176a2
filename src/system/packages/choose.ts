import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { str } from '../../base/python/repr.ts';
import type { Context } from '../../engine/context/context.ts';
import { runChecked } from '../tool.ts';
import { Apt } from './apt.ts';
import { Dnf } from './dnf.ts';
import { DOM0_UPDATE, Dom0Update } from './dom0-update.ts';
import type { PackageManager } from './manager.ts';
import { Pacman } from './pacman.ts';

function osFamily({ grains }: Context): 'Debian' | 'RedHat' | 'Arch' {
  const family = str(grains.get('os_family') ?? null);
  if (family === 'Debian' || family === 'RedHat' || family === 'Arch') return family;
  const hint = 'qctl drives apt, dnf and pacman. Use cmd.run for another package manager.';
  throw new QctlError(`packages cannot be managed where the os_family grain is ${family}`, { hint });
}

/** Whether repositories are apt's sources, and not dnf's .repo files. */
export function hasAptSources(context: Context): boolean {
  if (osFamily(context) !== 'Arch') return osFamily(context) === 'Debian';
  throw new QctlError("pacman's repositories cannot be managed", { hint: 'Edit /etc/pacman.conf with a file state.' });
}

export async function chooseManager(context: Context): Promise<PackageManager> {
  const { host, dom0 } = context;
  if (osFamily(context) === 'Debian') {
    return new Apt(context, (await runChecked(host, ['dpkg', '--print-architecture'])).trim());
  }
  if (osFamily(context) === 'Arch') return new Pacman(context);
  const program = (await host.which('dnf5')) ? 'dnf5' : 'dnf';
  return dom0 && (await host.which(DOM0_UPDATE)) ? new Dom0Update(context, program) : new Dnf(context, program);
}
