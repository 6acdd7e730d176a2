import type { AdminClient } from '../qubesd/client.ts';
import { getFeature } from '../qubesd/features.ts';
import { getProperty } from '../qubesd/properties.ts';
import { findQube, type Qube } from '../qubesd/qubes.ts';
import { nameSystem } from '../top/operating-system.ts';

/** A disposable, its disposable template and their template make three. */
export const MAX_TEMPLATE_CHAIN = 8;
export const MAX_OS_FEATURE_LENGTH = 64;

export type OsGrains = Readonly<Record<'os' | 'os_family' | 'osrelease', string>>;

/** Where the system is not known. dom0's own values would hand the qube what is meant for Fedora. */
export const UNKNOWN_OS: OsGrains = { os: '', os_family: '', osrelease: '' };

/** The qube whose root volume this one runs on. */
async function systemOwner(admin: AdminClient, start: Qube): Promise<Qube | undefined> {
  let qube: Qube | undefined = start;
  for (let step = 0; qube && step < MAX_TEMPLATE_CHAIN; step++) {
    if (qube.klass === 'TemplateVM' || qube.klass === 'StandaloneVM') return qube;
    if (qube.klass !== 'AppVM' && qube.klass !== 'DispVM') break;
    qube = await findQube(admin, (await getProperty(admin, qube.name, 'template')).value);
  }
  return undefined;
}

/** A template reports these itself, and pillar files paste them into YAML, so only plain words pass. */
function checked(untrusted: string | undefined, shape: RegExp): string {
  return untrusted !== undefined && untrusted.length <= MAX_OS_FEATURE_LENGTH && shape.test(untrusted) ? untrusted : '';
}

/** A qube's system, as its template reported it to qubesd. What an app qube says of itself is never read. */
export async function osGrains(admin: AdminClient, qube: Qube): Promise<OsGrains> {
  const owner = await systemOwner(admin, qube);
  if (!owner) return UNKNOWN_OS;
  const names = ['os-distribution', 'os-distribution-like', 'os-version'];
  const [untrustedId, untrustedLike, untrustedVersion] = await Promise.all(
    names.map((name) => getFeature(admin, owner.name, name)),
  );
  return {
    ...nameSystem(checked(untrustedId, /^[a-z][\w.-]*$/i), checked(untrustedLike, /^[\w. -]*$/)),
    osrelease: checked(untrustedVersion, /^\w+([.-]\w+)*$/),
  };
}
