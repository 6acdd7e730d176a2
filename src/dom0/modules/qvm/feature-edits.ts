import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { arg } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { getFeature, getFeatures } from '../../../qubesd/features.ts';
import { getProperty } from '../../../qubesd/properties.ts';
import { noteManaged } from '../../history/recording-admin.ts';
import { foresee, foreseenQubes, type SubjectQube } from './subject.ts';

/** The three lists that `qvm.service` and `qvm.features` share. */
export const SWITCH_ARGS = {
  enable: arg.strings('Those to turn on.').default([]),
  disable: arg.strings('Those to turn off.').default([]),
  default: arg.strings('Those to unset, so that the default holds.').default([]),
};

/** Each name with its wanted value, `null` for unset. Of two lists that name it, the later wins. */
export function switchValues(
  lists: Readonly<Record<keyof typeof SWITCH_ARGS, readonly string[]>>,
): Map<string, string | null> {
  const each = (names: readonly string[], value: string | null): [string, string | null][] =>
    names.map((name) => [name, value]);
  return new Map([...each(lists.enable, '1'), ...each(lists.disable, ''), ...each(lists.default, null)]);
}

async function storedValue(
  { admin, readFrom, features }: SubjectQube,
  feature: string,
  wanted: string | null,
): Promise<string | null> {
  if (features?.has(feature)) return features.get(feature) ?? null;
  if (!readFrom) return null;
  // qubesd never stores this service. It turns memory balancing on or off instead.
  if (feature === 'service.meminfo-writer' && wanted !== null) {
    const { inherited, value } = await getProperty(admin, readFrom, 'maxmem');
    if (value !== '0') return wanted || null;
    return inherited ? wanted || null : '';
  }
  return (await getFeature(admin, readFrom, feature)) ?? null;
}

export function checkFeature(feature: string, value: string | null): void {
  if (/^[\w.-]+$/.test(feature) && !/[^ -~]/.test(value ?? '')) return;
  const hint = "A name has letters, digits, '_', '.' and '-'. A value is one line of ASCII.";
  throw new QctlError(`the feature '${feature}' cannot be stored`, { hint });
}

/** What the feature is now and how to change it, or nothing where it is as wanted. */
export async function featureChange(
  context: Context,
  qube: SubjectQube,
  feature: string,
  wanted: string | null,
): Promise<{ old: string | null; apply: () => Promise<unknown> } | undefined> {
  checkFeature(feature, wanted);
  const old = await storedValue(qube, feature, wanted);
  if (feature !== 'service.meminfo-writer')
    noteManaged(qube.admin, { qube: qube.name, kind: 'feature', name: feature }, old ?? undefined);
  if (old === wanted) return undefined;
  const sofar = context.memo.of(foreseenQubes).get(qube.name) ?? qube;
  foresee(context, qube.name, { ...sofar, features: new Map(sofar.features).set(feature, wanted) });
  const method = wanted === null ? 'admin.vm.feature.Remove' : 'admin.vm.feature.Set';
  return { old, apply: () => qube.admin.call(method, qube.name, feature, wanted ?? '') };
}

/** The features whose names start with `prefix`, as lines to read. */
export async function listFeatures({ admin, readFrom }: SubjectQube, prefix = ''): Promise<string> {
  const features = readFrom ? await getFeatures(admin, readFrom, (name) => name.startsWith(prefix)) : [];
  const line = (name: string, value: string): string =>
    value === '1' ? `[ENABLED]  ${name}` : value === '' ? `[DISABLED] ${name}` : `[SET]      ${name}: ${value}`;
  return [...features].map(([name, value]) => line(name.slice(prefix.length), value)).join('\n');
}
