import { deepCopy, toDict, type Data } from '../../base/python/data.ts';
import { PyDict } from '../../base/python/dict.ts';
import type { LateGrains } from '../../engine/context/late-grains.ts';
import type { Host } from '../../engine/host/host.ts';

type Probes = typeof import('./probes.ts');
export type FoundGrains = Readonly<Record<string, Data | undefined>>;

/** Each probe, with the grains that it finds. */
const PROBES: Readonly<Record<keyof Probes, readonly string[]>> = {
  disks: ['disks', 'ssds'],
  gateways: ['ip_gw', 'ip4_gw', 'ip6_gw'],
  gpus: ['gpus', 'num_gpus'],
  identity: ['serialnumber', 'uuid', 'biosvendor', 'boardname', 'efi-secure-boot', 'virtual_subtype'],
  interfaces: ['ip_interfaces', 'ip4_interfaces', 'ip6_interfaces', 'hwaddr_interfaces'],
  ownAddresses: ['fqdn_ip4', 'fqdn_ip6'],
  python: ['pythonpath', 'pythonexecutable', 'pythonversion', 'saltpath', 'locale_info'],
  resolver: ['dns'],
  selinux: ['selinux'],
  systemd: ['systemd'],
};

export function lateGrainsOf(host: Host): LateGrains {
  const started = new Map<keyof Probes, Promise<FoundGrains>>();
  function run(probe: keyof Probes): Promise<FoundGrains> {
    const found = started.get(probe) ?? import('./probes.ts').then((probes) => probes[probe](host));
    started.set(probe, found);
    return found;
  }
  return async (wanted) => {
    const probes = (Object.keys(PROBES) as (keyof Probes)[]).filter((probe) => PROBES[probe].some(wanted));
    const parts = await Promise.all(probes.map(run));
    return deepCopy(new PyDict(parts.flatMap((part) => [...toDict(part)])));
  };
}
