import { QctlError, QctlErrors, withoutExcerpt } from '../../base/diagnostics/diagnostic.ts';
import { repr } from '../../base/python/repr.ts';
import { withDefaults } from '../../engine/inputs/check.ts';
import { guessNotes } from '../preview/assumptions.ts';
import type { Preview, PreviewTarget } from '../preview/preview.ts';
import { ignoredOf, type Explanation, type Fact } from './explanation.ts';
import { pillarTopWith } from './not-enabled.ts';
import { lostValues, noSuchKey, partsOf, trace, type Tracing } from './trace.ts';

const LIST_ADVICE =
  "This list replaced the other. To make them stack, set 'pillar_merge_lists: True' in minion.d, or use dicts, which merge.";

/** A formula takes None for unset. */
function withDefaultNoted(fact: Fact, filled: readonly Fact[]): Fact {
  const used = fact.value === null && filled.find(({ key, value }) => key === fact.key && value !== null);
  return used ? { ...fact, notes: [`Its formula takes the default ${repr(used.value)} from ${used.source}.`] } : fact;
}

export async function explainPillar(preview: Preview, target: PreviewTarget, key: string): Promise<Explanation> {
  const { name, context, pillarErrors, pillarAssumptions, warnings } = target;
  // The line of a pillar file that does not render may hold a secret, so there is no excerpt.
  const [first, ...rest] = pillarErrors.map(({ message, hint, location }) => ({
    message,
    hint,
    location: location && withoutExcerpt(location),
  }));
  if (first) throw new QctlErrors([first, ...rest]);

  const parts = partsOf(context.pillar, key);
  const tracing: Tracing = { preview, noFile: 'the command line', listAdvice: LIST_ADVICE };
  const set = trace(context.pillar, parts, tracing);
  const filled = trace(withDefaults(preview.inputs, context.pillar), parts, tracing);
  const facts = set.length > 0 ? set.map((fact) => withDefaultNoted(fact, filled)) : filled;
  const lost = lostValues(context.pillar, parts, tracing);
  const notEnabled = set.length > 0 ? undefined : await pillarTopWith(preview, target, key);
  if (facts.length + lost.length === 0) {
    if (notEnabled) throw new QctlError(`the pillar of ${name} has no key '${key}'`, { hint: notEnabled });
    const hint = 'Each target has its own pillar: name another with --targets.';
    throw noSuchKey(`the pillar of ${name} has no key '${key}'`, context.pillar, parts, hint);
  }
  const notes = [
    ...(set.length > 0
      ? []
      : [facts.length > 0 ? "No pillar file sets it: this is a formula's default." : 'It is not set.']),
    ...(notEnabled ? [notEnabled] : []),
    ...guessNotes(pillarAssumptions),
  ];
  return { subject: `pillar ${key}`, target: name, facts, ignored: [...lost, ...warnings.map(ignoredOf)], notes };
}
