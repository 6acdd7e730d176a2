import { diagnosticsOf, QctlErrors, type Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import type { Settings } from '../../base/settings/settings.ts';
import { openFileServers } from '../../dom0/fileserver/open.ts';
import type { Warn } from '../../dom0/settings/read-files.ts';
import type { Site } from '../../engine/context/site.ts';
import { Formulas } from './formulas.ts';
import { trialsOf, type Trial } from './test-file.ts';

/** The trials of the named formulas, or of all. Every test file is checked before the first sandbox is made. */
export async function planTrials(
  names: readonly string[],
  site: Site,
  settings: Settings,
  warn: Warn,
): Promise<Trial[]> {
  const { files } = openFileServers(site, settings, warn);
  const formulas = await Formulas.read(files, settings, warn);
  const chosen = names.length > 0 ? new Set(names.map((name) => formulas.named(name))) : formulas.testable();
  const trials: Trial[] = [];
  const errors: Diagnostic[] = [];
  for (const formula of chosen) {
    try {
      trials.push(...(await trialsOf(formula, files, formulas)));
    } catch (error) {
      errors.push(...diagnosticsOf(error));
    }
  }
  const [first, ...others] = errors;
  if (first) throw new QctlErrors([first, ...others]);
  return trials;
}
