import { toDict } from '../../base/python/data.ts';
import type { PyDict } from '../../base/python/dict.ts';
import { PyTuple } from '../../base/python/value.ts';

/** Salt's names for the `ID` of `/etc/os-release`. Qubes has dom0 pass as Fedora, and Whonix as Debian. */
const NAMES = new Map([
  ['qubes', 'Fedora'],
  ['whonix', 'Debian'],
  ['centos', 'CentOS Stream'],
  ['rhel', 'RedHat'],
  ['almalinux', 'AlmaLinux'],
  ['archlinux', 'Arch'],
  ['linuxmint', 'Mint'],
  ['nixos', 'NixOS'],
  ['opensuse', 'SUSE'],
  ['opensuse-leap', 'SUSE'],
  ['opensuse-tumbleweed', 'SUSE'],
]);

const FAMILIES: readonly (readonly [family: string, ids: RegExp])[] = [
  ['Debian', /^(debian|ubuntu|whonix|kicksecure|kali|parrot|devuan|linuxmint)$/],
  ['RedHat', /^(qubes|fedora|rhel|centos|almalinux|rocky)$/],
  ['Arch', /^(arch|archlinux|manjaro)$/],
  ['Suse', /suse|^sles$/],
];

const DEBIAN_ARCHITECTURES = new Map([
  ['x86_64', 'amd64'],
  ['aarch64', 'arm64'],
  ['i686', 'i386'],
  ['ppc64le', 'ppc64el'],
]);

/** The grains `os` and `os_family`, from a distribution's id and the ids that it is like. */
function nameSystem(id: string, like: string): { os: string; os_family: string } {
  const os = NAMES.get(id.toLowerCase()) ?? id.charAt(0).toUpperCase() + id.slice(1);
  const ids = `${id} ${like}`.toLowerCase().split(' ');
  const [family] = ids.flatMap((each) => FAMILIES.filter(([, members]) => members.test(each)));
  return { os, os_family: family?.[0] ?? os };
}

/** The grains that describe a distribution, from the fields of its `/etc/os-release`. */
export function releaseGrains(release: ReadonlyMap<string, string>, machine: string): PyDict {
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
  });
}
