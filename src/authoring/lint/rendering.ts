import type { Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { formatLocation } from '../../base/diagnostics/format.ts';
import { listAssumptions } from '../preview/assumptions.ts';
import { nearKey } from '../preview/near-key.ts';
import { placeOf, type Miss, type Rendering } from '../preview/rendering.ts';
import type { ReportFinding } from './findings.ts';

/** Only the default of a `get` hides a typo. A plain `pillar[key]` fails, and `in` is a question. */
function nearMiss({ sources, pillar }: Rendering, { parts, written, byFunction }: Miss): Diagnostic | undefined {
  const near = nearKey(pillar, parts);
  if (!near) return undefined;
  const quoted = ["'", '"'].flatMap((quote) =>
    byFunction ? [quote + written + quote] : [`.get(${quote}${written}${quote}`],
  );
  const place = quoted.map((text) => placeOf(sources, text, /get/)).find(Boolean);
  const location = place ?? (byFunction ? (placeOf(sources, 'pillar.get') ?? sources[0]?.locate(0)) : undefined);
  const path = parts.join(':');
  const where = near.origin ? `, set in ${formatLocation({ file: near.origin.file, line: near.origin.line })}` : '';
  const how = near.path === path ? ` A dict's get takes one key: write salt['pillar.get']('${path}').` : '';
  const message = `pillar.get takes its default, as there is no key '${path}'`;
  return location && { message, location, hint: `The pillar has '${near.path}'${where}.${how}` };
}

export const notChecked = (what: string, diagnostic: Diagnostic): Diagnostic => ({
  ...diagnostic,
  message: `could not check ${what}: ${diagnostic.message}`,
});

/** A render that fails after a guess may well succeed on the target, so its error is only a note. */
export function reportRendering(name: string, rendering: Rendering, report: ReportFinding): void {
  const { errors, assumptions, sources, misses } = rendering;
  for (const miss of misses) {
    const typo = nearMiss(rendering, miss);
    if (typo) report('warning', typo);
  }
  if (!assumptions[0]) return errors.forEach((error) => report('error', error));
  const without = `without ${listAssumptions(assumptions)}`;
  for (const error of errors) report('note', notChecked(`${name} ${without}; with a guess`, error));
  if (errors.length > 0) return;
  const location = placeOf(sources, assumptions[0].word, /grains|salt|pillar/) ?? sources[0]?.locate(0);
  report('note', { message: `could not check what depends on ${listAssumptions(assumptions)}`, location });
}
