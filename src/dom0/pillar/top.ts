import type { Context } from '../../engine/context/context.ts';
import { unknownEnvironment } from '../../engine/fileserver/unknown-environment.ts';
import type { Assignment } from '../../engine/top/assignment.ts';
import { enabledSections } from '../../engine/top/enabled.ts';
import { matchEntry, targetsIn, type TopEntry } from '../../engine/top/entries.ts';
import { subjectFor } from '../../engine/top/match/matchers.ts';
import { combine, sectionsOf, withSections } from '../../engine/top/merge.ts';
import { findTop, readTop, warnIn, type TopFile } from '../../engine/top/read.ts';
import { warnOfIgnored } from '../../engine/top/state-top.ts';

export interface PillarAssignment extends Assignment {
  readonly ignoreMissing: boolean;
}

async function environmentsWithTops(context: Context): Promise<string[]> {
  const { settings, files } = context;
  const pillarenv = settings.string('pillarenv');
  if (pillarenv) {
    const unknown = await unknownEnvironment(files, 'pillarenv', pillarenv);
    // An environment of states need not have a pillar of its own.
    if (unknown && !settings.flag('pillarenv_from_saltenv')) warnIn(context, unknown);
    return [pillarenv];
  }
  if (settings.get('pillar_source_merging_strategy') === 'none') return [settings.string('saltenv') ?? 'base'];
  return [...new Set(['base', ...(await files.environments())])];
}

function assignmentsOf(context: Context, { saltenv, assignments, ignoreMissing }: TopEntry): PillarAssignment[] {
  return assignments.flatMap((assignment) => {
    if (assignment.saltenv === saltenv) return [{ ...assignment, ignoreMissing }];
    warnIn(context, {
      message: `'${assignment.saltenv}: ${assignment.sls}' is ignored: an entry of a pillar top cannot name an environment`,
      location: assignment.location,
      hint: `List it in a '${assignment.saltenv}:' section.`,
    });
    return [];
  });
}

/** The entries of the pillar's tops. Every section of every top counts. */
export async function pillarTop(context: Context): Promise<readonly TopEntry[]> {
  const tops: TopFile[] = [];
  for (const saltenv of await environmentsWithTops(context)) {
    const file = await findTop(context, saltenv);
    if (file) tops.push(...(await readTop(context, file)));
  }
  const pillarenv = context.settings.string('pillarenv');
  const own = combine(
    sectionsOf(tops).filter(({ saltenv }) => !pillarenv || saltenv === pillarenv),
    'replace',
  );
  const top = pillarenv ? withSections(own, await enabledSections(context, pillarenv)) : own;
  warnOfIgnored(context, top);
  return top.entries;
}

/** What the entries assign to the target, by environment and in order. */
export async function assignedPillar(
  context: Context,
  entries: readonly TopEntry[],
): Promise<Map<string, PillarAssignment[]>> {
  const subject = await subjectFor(context, targetsIn(entries));
  const assigned = new Map(entries.map(({ saltenv }): [string, PillarAssignment[]] => [saltenv, []]));
  for (const entry of entries.toSorted((a, b) => a.order - b.order)) {
    if (matchEntry(entry, subject)) assigned.get(entry.saltenv)?.push(...assignmentsOf(context, entry));
  }
  return assigned;
}
