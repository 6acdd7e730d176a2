import type { AdminClient } from '../../qubesd/client.ts';
import { getFeature } from '../../qubesd/features.ts';
import { getProperty, type Property } from '../../qubesd/properties.ts';
import type { EntryOf } from './entries.ts';

/** One property, feature or tag of a qube, or all of its firewall, which has no name. */
export type QubeSetting = Pick<EntryOf<'setting'>, 'qube' | 'kind' | 'name'>;

export const settingName = ({ kind, name }: Omit<QubeSetting, 'qube'>): string => `${kind} ${name}`.trim();

export const ownValue = ({ inherited, value }: Property): string | undefined => (inherited ? undefined : value);

/** Nothing for a property that has its default, or a feature or tag that is not there. */
export async function readSetting(admin: AdminClient, { qube, kind, name }: QubeSetting): Promise<string | undefined> {
  if (kind === 'property') return ownValue(await getProperty(admin, qube, name));
  if (kind === 'feature') return getFeature(admin, qube, name);
  if (kind === 'tag') return (await admin.call('admin.vm.tag.Get', qube, name)) === '1' ? '' : undefined;
  return admin.call('admin.vm.firewall.Get', qube);
}

export async function writeSetting(admin: AdminClient, setting: QubeSetting, value: string | undefined): Promise<void> {
  const { qube, kind, name } = setting;
  const verb = value !== undefined ? 'Set' : kind === 'property' ? 'Reset' : 'Remove';
  await admin.call(`admin.vm.${kind}.${verb}`, qube, name, value);
}
