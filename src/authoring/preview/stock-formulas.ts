import fs from 'node:fs';
import path from 'node:path';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { STOCK_FORMULAS_URL } from '../../base/diagnostics/stock-hint.ts';
import { str } from '../../base/python/repr.ts';
import type { Settings } from '../../base/settings/settings.ts';
import { expandGlob } from '../../dom0/settings/dom0-files.ts';
import type { Site } from '../../engine/context/site.ts';

const INSTALLED = '/srv/formulas/base';
const SHIPPED = /\/srv\/(formulas\/(base|test)|salt\/(qubes|topd)|pillar\/(base\/)?(qvm|topd))\//;
/** Holds the roots that were added, for `isStock`. */
const ADDED = 'qctl_stock_formulas';

/** Whether a file is Qubes' own, and so nothing to lint or test unless it is named. */
export const isStock = (settings: Settings, source: string): boolean =>
  SHIPPED.test(source) || settings.strings(ADDED).some((root) => source.startsWith(`${root}/`));

/** A checkout of one formula, or a folder of them such as /srv/formulas/base. */
function formulasIn(site: Site, folder: string): string[] {
  const isFormula = (root: string): boolean =>
    ['qvm', 'update'].some((name) => fs.existsSync(site.path(`${root}/${name}`)));
  return isFormula(folder) ? [folder] : expandGlob(site, `${folder}/*`).filter(isFormula);
}

/** The settings with Qubes' stock formulas among the roots of `base`: those in `folders`, or else the installed ones. */
export function withStockFormulas(site: Site, settings: Settings, folders: readonly string[]): Settings {
  const named = folders.flatMap((folder) => {
    const found = formulasIn(site, path.resolve(folder));
    if (found.length > 0) return found;
    const hint = `Give a checkout of ${STOCK_FORMULAS_URL}, or a copy of dom0's ${INSTALLED}.`;
    throw new QctlError(`${path.resolve(folder)} holds none of Qubes' stock formulas`, { hint });
  });
  const roots = settings.dict('file_roots');
  const base = [roots.get('base') ?? []].flat().map(str);
  const added = (folders.length > 0 ? named : formulasIn(site, INSTALLED)).filter((root) => !base.includes(root));
  if (added.length === 0) return settings;
  return settings.with({ file_roots: roots.copy().set('base', [...base, ...added]), [ADDED]: added });
}
