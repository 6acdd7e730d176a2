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

/** The grains `os` and `os_family`, from a distribution's id and the ids that it is like. */
export function nameSystem(id: string, like: string): { os: string; os_family: string } {
  const os = NAMES.get(id.toLowerCase()) ?? id.charAt(0).toUpperCase() + id.slice(1);
  const ids = `${id} ${like}`.toLowerCase().split(' ');
  const [family] = ids.flatMap((each) => FAMILIES.filter(([, members]) => members.test(each)));
  return { os, os_family: family?.[0] ?? os };
}
