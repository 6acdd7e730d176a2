import { isQubesdError, type AdminClient } from './client.ts';
import { linesOf } from './qubes.ts';

/** Nothing where the feature is absent. With `withTemplate`, the qube's template answers for it then. */
export async function getFeature(
  admin: AdminClient,
  qube: string,
  name: string,
  { withTemplate = false } = {},
): Promise<string | undefined> {
  try {
    return await admin.call(`admin.vm.feature.${withTemplate ? 'CheckWithTemplate' : 'Get'}`, qube, name);
  } catch (error) {
    if (isQubesdError(error, 'QubesFeatureNotFoundError')) return undefined;
    throw error;
  }
}

/** The qube's own features. qubesd has no call for all values, so each wanted one costs a call. */
export async function getFeatures(
  admin: AdminClient,
  qube: string,
  wanted: (name: string) => boolean = () => true,
): Promise<Map<string, string>> {
  const features = new Map<string, string>();
  for (const name of linesOf(await admin.call('admin.vm.feature.List', qube)).filter(wanted)) {
    const value = await getFeature(admin, qube, name);
    if (value !== undefined) features.set(name, value);
  }
  return features;
}

export async function getTags(admin: AdminClient, qube: string): Promise<string[]> {
  return linesOf(await admin.call('admin.vm.tag.List', qube));
}
