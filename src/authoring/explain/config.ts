import path from 'node:path';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { merge } from '../../base/merge.ts';
import { equals } from '../../base/python/compare.ts';
import { PyDict } from '../../base/python/dict.ts';
import { repr } from '../../base/python/repr.ts';
import { CONFIG_DIR } from '../../base/settings/defaults.ts';
import type { Settings } from '../../base/settings/settings.ts';
import { expandGlob } from '../../dom0/settings/dom0-files.ts';
import { loadSettings } from '../../dom0/settings/load.ts';
import { masterSettings } from '../../dom0/settings/master.ts';
import { SettingsFiles } from '../../dom0/settings/read-files.ts';
import type { Site } from '../../engine/context/site.ts';
import type { Preview } from '../preview/preview.ts';
import type { Explanation } from './explanation.ts';
import { lostValues, noSuchKey, partsOf, trace, type Tracing } from './trace.ts';

const LIST_ADVICE = 'This list replaced the other. Lists add up only between files in minion.d, so move both there.';

/** The settings, in which those that flags gave remember what they replaced. */
function withFlags(site: Site, folder: string, { values }: Settings): PyDict {
  const inFiles = loadSettings(site, folder === CONFIG_DIR ? undefined : folder, () => undefined).values;
  const flags = new PyDict();
  for (const [key, value] of values) {
    if (!equals(value, inFiles.get(key) ?? null)) flags.set(key, value, { file: 'the command line' });
  }
  return merge(inFiles, flags, { strategy: 'overwrite' });
}

/** The files in minion.d whose names keep them from being read. */
function unreadDropIns(site: Site, folder: string): PyDict[] {
  const names = expandGlob(site, path.join(folder, 'minion.d/*')).filter((file) => !file.endsWith('.conf'));
  return names.flatMap((file) => {
    try {
      return [new SettingsFiles(site, () => undefined).mapping(file)];
    } catch (error) {
      if (error instanceof QctlError) return [];
      throw error;
    }
  });
}

export function explainConfig(preview: Preview, site: Site, key: string): Explanation {
  const { settings } = preview.dom0.context;
  const folder = settings.string('config_dir') ?? CONFIG_DIR;
  const values = withFlags(site, folder, settings);
  const parts = partsOf(values, key);
  const tracing: Tracing = { preview, noFile: 'the defaults', listAdvice: LIST_ADVICE };
  const facts = trace(values, parts, tracing);
  const used = new Set(
    facts.flatMap((fact) => [fact, ...(fact.items ?? []), ...(fact.overrode ?? [])]).map(({ source }) => source),
  );
  const idle = (data: PyDict, why: string, hint: string): Explanation['ignored'] =>
    trace(data, parts, tracing)
      .flatMap((fact) => [
        ...(fact.items?.map((item) => ({ ...item, key: fact.key })) ?? [fact]),
        ...(fact.overrode ?? []),
      ])
      .filter(({ source }) => !used.has(source))
      .map(({ key, value, source }) => ({ source, message: `${key} = ${repr(value)} has no effect: ${why}`, hint }));
  const ignored = [
    ...lostValues(values, parts, tracing),
    ...idle(
      masterSettings(site, folder),
      'Qubes runs Salt without a master',
      `Move it to a file in ${folder}/minion.d.`,
    ),
    ...unreadDropIns(site, folder).flatMap((data) => idle(data, 'this file is not read', 'End its name in .conf.')),
  ];
  if (facts.length + ignored.length === 0) throw noSuchKey(`there is no setting '${key}'`, values, parts);
  return { subject: `setting ${key}`, facts, ignored, notes: facts.length > 0 ? [] : ['It is not set.'] };
}
