import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { mergeAll, MERGE_STRATEGIES } from '../../base/merge.ts';
import type { PyDict } from '../../base/python/dict.ts';
import type { Settings } from '../../base/settings/settings.ts';

const STRATEGY = 'pillar_source_merging_strategy';

/** Merges pillar data as the settings say; later parts win. */
export function mergePillars(settings: Settings, parts: readonly PyDict[]): PyDict {
  const strategy = settings.string(STRATEGY) ?? 'smart';
  if (!MERGE_STRATEGIES.some((known) => known === strategy)) {
    const hint = didYouMean(strategy, MERGE_STRATEGIES) ?? 'The usual ones are smart, recurse, overwrite and none.';
    throw new QctlError(`there is no ${STRATEGY} '${strategy}'`, {
      location: settings.values.originOf(STRATEGY),
      hint,
    });
  }
  const options = { strategy, mergeLists: settings.flag('pillar_merge_lists') };
  return mergeAll(
    parts.filter((part) => part.size > 0),
    options,
  );
}
