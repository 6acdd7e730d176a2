import type { PyDict } from '../../base/python/dict.ts';
import { PyTuple } from '../../base/python/value.ts';
import type { Host } from '../../engine/host/host.ts';
import { releaseGrains } from '../../engine/top/operating-system.ts';
import { exists, readFact } from '../../system/probe.ts';

const VIRTUAL = new Map([
  ['qubes', 'Qubes'],
  ['whonix', 'Qubes+Whonix'],
]);

function parseOsRelease(text: string): Map<string, string> {
  const lines = text.matchAll(/^(\w+)=(["']?)(.*?)\2\r?$/gm);
  return new Map(Array.from(lines, ([, key = '', , value = '']) => [key, value.replace(/\\(["'$`\\])/g, '$1')]));
}

/** `a=b c` as `[('a', 'b'), ('c', None)]`. */
function kernelParameters(commandLine: string): PyTuple[] {
  const words = commandLine.matchAll(/([^\s=]+)(?:=("[^"]*"|\S*))?/g);
  return Array.from(words, ([, key = '', value]) => new PyTuple([key, value?.replaceAll('"', '') ?? null]));
}

/** The operating system and its kernel. */
export async function systemGrains(host: Host): Promise<PyDict> {
  const [release, vendorRelease, commandLine, firstProcess, machineId, hasSystemd] = await Promise.all([
    readFact(host, '/etc/os-release'),
    readFact(host, '/usr/lib/os-release'),
    readFact(host, '/proc/cmdline'),
    readFact(host, '/proc/1/comm'),
    readFact(host, '/etc/machine-id'),
    exists(host, '/run/systemd/system'),
  ]);
  const { kernel, machine } = host.facts;
  const fields = parseOsRelease(release || vendorRelease);
  const grains = releaseGrains(fields, machine);
  const virtual = VIRTUAL.get(fields.get('ID') ?? '');
  if (virtual) grains.set('virtual', virtual);
  return grains
    .set('kernel', kernel.name)
    .set('kernelrelease', kernel.release)
    .set('kernelversion', kernel.version)
    .set('kernelparams', kernelParameters(commandLine))
    .set('init', hasSystemd ? 'systemd' : firstProcess === 'init' ? 'sysvinit' : 'unknown')
    .set('machine_id', machineId);
}
