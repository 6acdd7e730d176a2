import type { Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { formatLocation } from '../../base/diagnostics/format.ts';
import { equals } from '../../base/python/compare.ts';
import { entriesOf, type TopEntry, type TopSection } from './entries.ts';
import type { TopFile } from './read.ts';

export const STRATEGIES = ['merge', 'same', 'merge_all'] as const;
export type Strategy = (typeof STRATEGIES)[number];

/** A top file, a section or an entry that has no effect. */
export interface Ignored extends Diagnostic {
  /** Nothing is lost by it, or the user plainly asked for it, so it gets no warning. */
  readonly harmless: boolean;
}

export interface MergedTop {
  /** By environment, in the order in which they apply. */
  readonly entries: readonly TopEntry[];
  readonly ignored: readonly Ignored[];
}

/** The top file of each environment that was looked at, with its includes; none where it has no top file. */
export type TopsByEnvironment = ReadonlyMap<string, readonly TopFile[]>;

const namesOf = ({ assignments }: TopEntry): string[] => assignments.map(({ saltenv, sls }) => `${saltenv}:${sls}`);

function joined(first: TopEntry, second: TopEntry): TopEntry {
  const known = new Set(namesOf(first));
  return {
    ...first,
    matcher: second.matcher ?? first.matcher,
    assignments: [
      ...first.assignments,
      ...second.assignments.filter(({ saltenv, sls }) => !known.has(`${saltenv}:${sls}`)),
    ],
    subfilters: [...first.subfilters, ...second.subfilters],
  };
}

function replaced(first: TopEntry, second: TopEntry): Ignored {
  const kept = new Set(namesOf(second));
  return {
    message: `this entry for '${first.target}' is ignored: the one in ${formatLocation(second.location)} replaces it`,
    location: first.location,
    hint: 'List the names of both under one of them.',
    harmless: namesOf(first).every((name) => kept.has(name)),
  };
}

/** Where two entries of an environment have the same target, the later one replaces the earlier or adds to it. */
function combineEntries(entries: readonly TopEntry[], sameTarget: 'replace' | 'join'): MergedTop {
  const environments = new Map<string, Map<string, TopEntry>>();
  const ignored: Ignored[] = [];
  for (const entry of entries) {
    const targets = environments.get(entry.saltenv) ?? new Map<string, TopEntry>();
    const earlier = targets.get(entry.target);
    if (earlier && sameTarget === 'replace') ignored.push(replaced(earlier, entry));
    environments.set(
      entry.saltenv,
      targets.set(entry.target, earlier && sameTarget === 'join' ? joined(earlier, entry) : entry),
    );
  }
  return { entries: [...environments.values()].flatMap((targets) => [...targets.values()]), ignored };
}

export const combine = (sections: readonly TopSection[], sameTarget: 'replace' | 'join'): MergedTop =>
  combineEntries(sections.flatMap(entriesOf), sameTarget);

/** A top with more sections, whose names add to those of equal targets. */
export function withSections({ entries, ignored }: MergedTop, more: readonly TopSection[]): MergedTop {
  return { entries: combineEntries([...entries, ...more.flatMap(entriesOf)], 'join').entries, ignored };
}

export const sectionsOf = (tops: readonly TopFile[] = []): TopSection[] => tops.flatMap((top) => top.sections);

/** base's top may speak for any environment; another top only for its own, and only if none has yet. */
function chosenByMerge(tops: TopsByEnvironment): TopSection[] {
  const chosen = sectionsOf(tops.get('base'));
  for (const [saltenv, files] of tops) {
    const own = sectionsOf(files).find((section) => section.saltenv === saltenv);
    if (own && !chosen.some((section) => section.saltenv === saltenv)) chosen.push(own);
  }
  return chosen;
}

/** Each environment's own top speaks for it, or the default top where it has none. */
function chosenBySame(tops: TopsByEnvironment, defaultTop: string): TopSection[] {
  return [...tops].flatMap(([saltenv, files]) => {
    const sections = sectionsOf(sectionsOf(files).length > 0 ? files : tops.get(defaultTop));
    return sections.filter((section) => section.saltenv === saltenv);
  });
}

function passedOver(section: TopSection, chosen: readonly TopSection[], strategy: Strategy): Ignored {
  const { saltenv, location, file } = section;
  const winner = chosen.find((other) => other.saltenv === saltenv);
  const why = winner
    ? `${formatLocation(winner.location)} has one too, and that one wins`
    : `the top file of '${file.saltenv}' may only speak for '${file.saltenv}'`;
  const move = winner ? `Move its entries to ${winner.location.file}` : `Move it to the top file of '${saltenv}'`;
  return {
    message: `this '${saltenv}' section is ignored: ${why} (top_file_merging_strategy is ${strategy})`,
    location,
    hint: `${move}, or set 'top_file_merging_strategy: merge_all' in minion.d to use every section.`,
    harmless: winner !== undefined && equals(winner.targets, section.targets),
  };
}

export function mergeTops(tops: TopsByEnvironment, strategy: Strategy, defaultTop: string): MergedTop {
  const all = sectionsOf([...tops.values()].flat());
  if (strategy === 'merge_all') return combine(all, 'join');
  const chosen = strategy === 'same' ? chosenBySame(tops, defaultTop) : chosenByMerge(tops);
  const { entries, ignored } = combine(chosen, 'replace');
  const others = all.filter((section) => !chosen.includes(section));
  return { entries, ignored: [...others.map((section) => passedOver(section, chosen, strategy)), ...ignored] };
}
