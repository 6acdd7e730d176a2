import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { toDict } from '../../base/python/data.ts';
import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { Context } from '../../engine/context/context.ts';
import type { AdminClient } from '../../qubesd/client.ts';
import { getFeatures, getTags } from '../../qubesd/features.ts';
import { getProperties } from '../../qubesd/properties.ts';
import type { Qube } from '../../qubesd/qubes.ts';
import type { CertainKeys } from '../plan/predict.ts';

type ExternalPillar = (admin: AdminClient, qube: Qube) => Promise<PyDict>;

const TYPES = new Map([
  ['AdminVM', 'admin'],
  ['TemplateVM', 'template'],
  ['StandaloneVM', 'standalone'],
]);

const typeOf = (klass: string): string => TYPES.get(klass) ?? 'app';

const prefs: ExternalPillar = async (admin, { name, klass }) => {
  const properties = await getProperties(admin, name, ['netvm', 'template']);
  const netvm = properties.get('netvm');
  const template = properties.get('template')?.value || undefined;
  return toDict({ type: typeOf(klass), template, netvm: netvm && (netvm.value || 'None') });
};

const tags: ExternalPillar = async (admin, { name }) => toDict({ tags: await getTags(admin, name) });

const features: ExternalPillar = async (admin, { name }) => {
  const wanted = await getFeatures(admin, name, (feature) => /^(service|vm-config)\./.test(feature));
  return toDict({ features: new PyDict(wanted) });
};

const SOURCES = new Map([
  ['qvm_prefs', prefs],
  ['qvm_tags', tags],
  ['qvm_features', features],
]);

/** The external pillars that the settings ask for. Leaving one out in silence would leave a gap in the pillar. */
export function externalPillars(settings: Settings): [name: string, source: ExternalPillar][] {
  const written = [settings.get('ext_pillar') ?? []].flat();
  const names = written.flatMap((entry) => (entry instanceof PyDict ? entry.keys() : [entry])).map(str);
  const excluded = settings.strings('exclude_ext_pillar');
  return names
    .filter((name) => !excluded.includes(name))
    .map((name) => {
      const source = SOURCES.get(name);
      if (source) return [name, source];
      const entry = written.find((each) => each instanceof PyDict && each.has(name));
      throw new QctlError(`qctl cannot run the ext_pillar '${name}'`, {
        location:
          (entry instanceof PyDict ? entry.originOf(name) : undefined) ?? settings.values.originOf('ext_pillar'),
        hint: `It has ${[...SOURCES.keys()].join(', ')}, and runs no Python module. Move this one's data into pillar files,\nwhich can be TypeScript (see docs/extending.md), and remove the entry.`,
      });
    });
}

/** A qube's `qubes:type` and `qubes:tags`, each unless a pillar file or the command line's `pillar=` could change it. */
export function certainKeys({ settings, dom0 }: Context, qube: Qube, override: PyDict | undefined): CertainKeys {
  const merges = ['smart', 'recurse'].includes(settings.string('pillar_source_merging_strategy') ?? 'smart');
  if (!merges || settings.flag('ext_pillar_first') || override?.has('qubes')) return {};
  const sources = externalPillars(settings).map(([, source]) => source);
  const admin = sources.includes(tags) && !settings.flag('pillar_merge_lists') ? dom0?.qubes : undefined;
  return {
    type: sources.includes(prefs) ? typeOf(qube.klass) : undefined,
    tags: admin && (() => getTags(admin, qube.name)),
  };
}

/** The `qubes:` keys of a qube's pillar. */
export async function qubesKeys(
  admin: AdminClient,
  qube: Qube,
  sources: readonly [string, ExternalPillar][],
): Promise<PyDict> {
  if (sources.length === 0) return new PyDict();
  const parts = await Promise.all(sources.map(async ([name, source]) => [name, await source(admin, qube)] as const));
  const keys = new PyDict();
  for (const [name, part] of parts) {
    for (const [key, value] of part) keys.set(key, value, { file: `qubesd (ext_pillar ${name})` });
  }
  return new PyDict().set('qubes', keys, { file: 'qubesd (ext_pillar)' });
}
