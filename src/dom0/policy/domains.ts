import { isQubesdError, type AdminClient } from '../../qubesd/client.ts';
import { getFeature, getTags } from '../../qubesd/features.ts';
import { getProperties } from '../../qubesd/properties.ts';
import { listQubes, type Qube } from '../../qubesd/qubes.ts';

/** What the policy can tell of a qube. */
export interface Domain {
  readonly klass: string;
  readonly tags: readonly string[];
  readonly uuid?: string;
  readonly defaultDispvm?: string;
  readonly isDisposableTemplate?: boolean;
  readonly isRunning?: boolean;
  /** It is not offered when the user is asked. */
  readonly isInternal?: boolean;
}

/** By name, dom0 included. */
export type Domains = ReadonlyMap<string, Domain>;

async function readDomain(admin: AdminClient, { name, klass, state }: Qube): Promise<Domain> {
  const properties = await getProperties(admin, name);
  return {
    klass,
    tags: await getTags(admin, name),
    uuid: properties.get('uuid')?.value,
    defaultDispvm: properties.get('default_dispvm')?.value || undefined,
    isDisposableTemplate: properties.get('template_for_dispvms')?.value === 'True',
    isRunning: state === 'Running',
    isInternal: Boolean(await getFeature(admin, name, 'internal')),
  };
}

export async function readDomains(admin: AdminClient): Promise<Domains> {
  const domains = new Map<string, Domain>();
  for (const qube of await listQubes(admin)) {
    try {
      domains.set(qube.name, await readDomain(admin, qube));
    } catch (error) {
      // A disposable may end at any time.
      if (!isQubesdError(error, 'QubesVMNotFoundError')) throw error;
    }
  }
  return domains;
}
