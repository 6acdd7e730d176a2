import { machine } from 'node:os';
import { PyDict } from '../../base/python/dict.ts';
import { PyTuple } from '../../base/python/value.ts';
import { releaseGrains } from '../../engine/top/operating-system.ts';
import { checkOsFeature, type OsFeature } from '../../protocol/from-qube.ts';
import type { AdminClient } from '../../qubesd/client.ts';
import { getFeature } from '../../qubesd/features.ts';
import { getProperties } from '../../qubesd/properties.ts';
import { findQube, type Qube } from '../../qubesd/qubes.ts';

/** A disposable, its disposable template and their template make three. */
export const MAX_TEMPLATE_CHAIN = 8;

const FULL_NAMES = new Map(Object.entries({ debian: 'Debian GNU/Linux', fedora: 'Fedora Linux', arch: 'Arch Linux' }));
const CODENAMES = new Map(
  Object.entries({
    'debian 11': 'bullseye',
    'debian 12': 'bookworm',
    'debian 13': 'trixie',
    'debian 14': 'forky',
    'ubuntu 22.04': 'jammy',
    'ubuntu 24.04': 'noble',
  }),
);

/** Whonix and Kicksecure report their own number to qubesd, but are Debian of this one to Salt. */
const DEBIAN_UNDER = new Map(Object.entries({ 16: '11', 17: '12', 18: '13' }));

/** What is not known is empty. dom0's own value would hand the qube what is meant for Fedora. */
function grainsOf(id: string, like: string, version: string): PyDict {
  if (id === 'whonix' || id === 'kicksecure') return grainsOf('debian', '', DEBIAN_UNDER.get(version) ?? '');
  const release = new Map([
    ['ID', id],
    ['ID_LIKE', like],
    ['VERSION_ID', version],
    ['VERSION_CODENAME', CODENAMES.get(`${id} ${version}`) ?? ''],
  ]);
  if (FULL_NAMES.has(id)) release.set('NAME', FULL_NAMES.get(id) ?? '');
  const grains = new PyDict([['osmajorrelease', ''], ...releaseGrains(release, id && machine())]);
  if (!version) grains.set('osrelease_info', new PyTuple([]));
  return id && version ? grains : grains.set('osfinger', '');
}

/** The qube whose root volume this one runs on. */
async function systemOwner(admin: AdminClient, start: Qube): Promise<Qube | undefined> {
  let qube: Qube | undefined = start;
  for (let step = 0; qube && step < MAX_TEMPLATE_CHAIN; step++) {
    if (qube.klass === 'TemplateVM' || qube.klass === 'StandaloneVM') return qube;
    if (qube.klass !== 'AppVM' && qube.klass !== 'DispVM') break;
    qube = await findQube(admin, (await getProperties(admin, qube.name, ['template'])).get('template')?.value ?? '');
  }
  return undefined;
}

/** A qube's system, as its template reported it to qubesd. What an app qube says of itself is never read. */
export async function osGrains(admin: AdminClient | undefined, qube: Qube | undefined): Promise<PyDict> {
  const owner = admin && qube && (await systemOwner(admin, qube));
  if (!owner) return grainsOf('', '', '');
  const read = async (name: OsFeature): Promise<string> =>
    checkOsFeature(name, await getFeature(admin, owner.name, name));
  const [id, like, version] = await Promise.all([
    read('os-distribution'),
    read('os-distribution-like'),
    read('os-version'),
  ]);
  return grainsOf(id.toLowerCase(), like, version);
}
