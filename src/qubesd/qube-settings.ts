import type { AdminClient } from './client.ts';
import { allDevices, Devices, type DeviceAssignment } from './devices.ts';
import { getFeatures, getTags } from './features.ts';
import { getRules, setRules } from './firewall.ts';
import { getProperties, setProperty } from './properties.ts';
import { linesOf } from './qubes.ts';

/** A qube gets these as it is made, and keeps them. */
const GIVEN_AT_BIRTH = new Set(['name', 'qid', 'uuid', 'dispid', 'template', 'label', 'installed_by_rpm']);

/** All that has been set for a qube, but for what lies in its volumes and what qubesd keeps for itself. */
export interface QubeSettings {
  readonly properties: ReadonlyMap<string, string>;
  readonly features: ReadonlyMap<string, string>;
  readonly tags: readonly string[];
  readonly notes: string;
  readonly rules: readonly string[];
  readonly devices: readonly DeviceAssignment[];
}

const isOwnTag = (tag: string): boolean => !tag.startsWith('created-by-');
const isOwnFeature = (name: string): boolean => !name.startsWith('preload-dispvm') || name === 'preload-dispvm-max';

async function setProperties(admin: AdminClient, qube: string): Promise<Map<string, string>> {
  const all = [...(await getProperties(admin, qube))];
  return new Map(all.flatMap(([key, { inherited, value }]) => (inherited ? [] : [[key, value]])));
}

export async function readSettings(admin: AdminClient, qube: string): Promise<QubeSettings> {
  return {
    properties: await setProperties(admin, qube),
    features: await getFeatures(admin, qube, isOwnFeature),
    tags: (await getTags(admin, qube)).filter(isOwnTag),
    notes: await admin.call('admin.vm.notes.Get', qube),
    rules: await getRules(admin, qube),
    devices: (await allDevices(admin, qube)).flatMap(({ assigned }) => assigned),
  };
}

/** Gives a new qube these settings. A disposable loses those that it has only from its template. */
export async function writeSettings(admin: AdminClient, qube: string, settings: QubeSettings): Promise<void> {
  const { properties, features, tags, notes, rules, devices } = settings;
  for (const key of (await setProperties(admin, qube)).keys()) {
    if (!properties.has(key) && !GIVEN_AT_BIRTH.has(key)) await admin.call('admin.vm.property.Reset', qube, key);
  }
  for (const [key, value] of properties) if (!GIVEN_AT_BIRTH.has(key)) await setProperty(admin, qube, key, value);
  for (const tag of await getTags(admin, qube)) {
    if (isOwnTag(tag) && !tags.includes(tag)) await admin.call('admin.vm.tag.Remove', qube, tag);
  }
  for (const tag of tags) await admin.call('admin.vm.tag.Set', qube, tag);
  for (const name of linesOf(await admin.call('admin.vm.feature.List', qube))) {
    if (isOwnFeature(name) && !features.has(name)) await admin.call('admin.vm.feature.Remove', qube, name);
  }
  for (const [name, value] of features) await admin.call('admin.vm.feature.Set', qube, name, value);
  if (notes) await admin.call('admin.vm.notes.Set', qube, '', notes);
  await setRules(admin, qube, rules);
  for (const device of devices) {
    const has = await Devices.of(admin, qube, device.deviceClass);
    if (
      !has.assigned.some(
        ({ backend, port, deviceId }) =>
          backend === device.backend && port === device.port && deviceId === device.deviceId,
      )
    )
      await has.assign(device);
  }
}
