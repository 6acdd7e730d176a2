import type { Host } from '../../host/host.ts';
import { toDict } from '../../render/python/data.ts';
import type { PyDict } from '../../render/python/dict.ts';
import { PyTuple } from '../../render/python/value.ts';
import { nameSystem } from '../../top/operating-system.ts';
import { exists, readFact } from '../../system/probe.ts';

const DEBIAN_ARCHITECTURES = new Map([
  ['x86_64', 'amd64'],
  ['aarch64', 'arm64'],
  ['i686', 'i386'],
  ['ppc64le', 'ppc64el'],
]);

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

function distribution(release: ReadonlyMap<string, string>, machine: string): PyDict {
  const id = release.get('ID') ?? 'linux';
  const { os, os_family } = nameSystem(id, release.get('ID_LIKE') ?? '');
  const osfullname = release.get('NAME') ?? os;
  const osrelease = release.get('VERSION_ID') ?? release.get('BUILD_ID') ?? '';
  const oscodename = release.get('VERSION_CODENAME') ?? release.get('PRETTY_NAME') ?? '';
  const parts = osrelease.split('.').map((part) => (/^\d{1,9}$/.test(part) ? Number(part) : part));
  const [major = ''] = parts;
  return toDict({
    os,
    os_family,
    osfullname,
    osrelease,
    osrelease_info: new PyTuple(parts),
    osmajorrelease: typeof major === 'number' ? major : undefined,
    oscodename,
    osfinger: `${os === 'Debian' ? os : osfullname}-${os === 'Ubuntu' ? osrelease : major}`,
    osarch: (os_family === 'Debian' && DEBIAN_ARCHITECTURES.get(machine)) || machine,
    lsb_distrib_id: osfullname,
    lsb_distrib_release: osrelease,
    lsb_distrib_codename: oscodename,
    virtual: VIRTUAL.get(id),
  });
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
  return distribution(parseOsRelease(release || vendorRelease), machine)
    .set('kernel', kernel.name)
    .set('kernelrelease', kernel.release)
    .set('kernelversion', kernel.version)
    .set('kernelparams', kernelParameters(commandLine))
    .set('init', hasSystemd ? 'systemd' : firstProcess === 'init' ? 'sysvinit' : 'unknown')
    .set('machine_id', machineId);
}
