import { didYouMean } from '../../base/diagnostics/near-name.ts';
import type { Context } from '../context/context.ts';
import type { Assignment } from './assignment.ts';
import { matchEntry, targetsIn, type TopEntry } from './entries.ts';
import { both, type Match } from './match/logic.ts';
import { subjectFor, type Subject } from './match/matchers.ts';
import { mergedStateTop, warnOfIgnored, type TopOptions } from './state-top.ts';

export type { TopOptions };

export interface MatchedEntry extends TopEntry {
  readonly matched: Match;
}

/** Each entry with its verdict, followed by its subfilters. */
export function matchEntries(entries: readonly TopEntry[], subject: Subject, above: Match[] = []): MatchedEntry[] {
  return entries.flatMap((entry) => {
    const matched = above.reduce(both, matchEntry(entry, subject));
    return [{ ...entry, matched }, ...matchEntries(entry.subfilters, subject, [matched])];
  });
}

/** What the matching entries assign, with each environment's names kept together as Salt keeps them. */
export function assignmentsOf(
  entries: readonly MatchedEntry[],
  environments: readonly string[],
  warn: Subject['warn'],
): Assignment[] {
  const grouped = new Map<string, Assignment[]>();
  for (const entry of entries.filter(({ matched }) => matched)) {
    if (!grouped.has(entry.saltenv)) grouped.set(entry.saltenv, []);
    for (const assignment of entry.assignments) {
      const { saltenv, sls, location } = assignment;
      if (saltenv !== entry.saltenv && !environments.includes(saltenv)) {
        const hint = didYouMean(saltenv, [...environments, 'match']);
        warn({
          message: `'${saltenv}: ${sls}' is ignored, because there is no environment '${saltenv}'`,
          location,
          hint,
        });
      } else if (grouped.has(saltenv)) grouped.get(saltenv)?.push(assignment);
      else grouped.set(saltenv, [assignment]);
    }
  }
  return [...grouped.values()].flat();
}

/** What the tops in `context.files` assign to this target, in order. */
export async function assignedStates(context: Context, options: TopOptions = {}): Promise<Assignment[]> {
  const top = await mergedStateTop(context, options);
  warnOfIgnored(context, top);
  const subject = await subjectFor(context, targetsIn(top.entries));
  return assignmentsOf(matchEntries(top.entries, subject), await context.files.environments(), subject.warn);
}
