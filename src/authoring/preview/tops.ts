import type { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { fnmatch } from '../../base/python/fnmatch.ts';
import { DOM0 } from '../../dom0/run/events.ts';
import { assignmentsOf, type MatchedEntry } from '../../engine/top/assign.ts';
import type { Assignment } from '../../engine/top/assignment.ts';
import { matchEntry, type TopEntry } from '../../engine/top/entries.ts';
import { both, type Match } from '../../engine/top/match/logic.ts';
import { subjectFor, subjectOf } from '../../engine/top/match/matchers.ts';
import type { Ignored } from '../../engine/top/merge.ts';
import { mergedStateTop, type TopOptions } from '../../engine/top/state-top.ts';
import { isQubeName } from '../../qubesd/qubes.ts';
import type { Assumption } from './assumptions.ts';
import type { Preview, PreviewTarget } from './preview.ts';

/** The merged top as one target sees it. An entry's verdict is open where it turns on something unknown. */
export interface TargetTop {
  readonly target: PreviewTarget;
  readonly entries: readonly MatchedEntry[];
  /** What is assigned for sure. */
  readonly assignments: readonly Assignment[];
  readonly ignored: readonly Ignored[];
  /** The guesses made while the top files were rendered. */
  readonly assumptions: readonly Assumption[];
  readonly errors: readonly QctlError[];
}

async function judge(
  target: PreviewTarget,
  entries: readonly TopEntry[],
  above: Match[],
  errors: QctlError[],
): Promise<MatchedEntry[]> {
  const known = await subjectFor(
    target.context,
    entries.map((entry) => entry.target),
  );
  const subject = target.pillarErrors.length > 0 ? { ...known, pillar: () => undefined } : known;
  const judged: MatchedEntry[] = [];
  for (const entry of entries) {
    const { value, error, assumptions } = await target.assumptions.during(() => matchEntry(entry, subject));
    if (error) errors.push(error);
    // With no grains at all, `dom0 and G@x:y` still has its answer.
    const own = error ? false : assumptions.length > 0 ? matchEntry(entry, { ...subject, grains: undefined }) : value;
    const matched = above.reduce(both, own);
    judged.push({ ...entry, matched }, ...(await judge(target, entry.subfilters, [matched], errors)));
  }
  return judged;
}

/** With `topFiles`, those alone are read, as `provision` reads them. */
export async function topOf(target: PreviewTarget, topFiles?: TopOptions['topFiles']): Promise<TargetTop> {
  const { context } = target;
  const { value, error, assumptions } = await target.assumptions.during(() =>
    mergedStateTop(context, { topFiles, saltenv: context.settings.string('saltenv') }),
  );
  const errors = error ? [error] : [];
  const entries = await judge(target, value?.entries ?? [], [], errors);
  const assignments = assignmentsOf(entries, await context.files.environments(), subjectOf(context).warn);
  return { target, entries, assignments, ignored: value?.ignored ?? [], assumptions, errors };
}

/** The qube names and globs that an entry spells out. */
export function wordsIn({ target, matcher = 'compound' }: TopEntry): string[] {
  if (matcher === 'list') return target.split(',');
  if (matcher === 'nodegroup') return target === DOM0 ? [DOM0] : [];
  if (matcher !== 'compound' && matcher !== 'glob') return [];
  const words = target.split(/\s+/).filter((word) => !['and', 'or', 'not'].includes(word));
  return words.flatMap((word) => (word.startsWith('L@') ? word.slice(2).split(',') : [word]));
}

const exampleOf = (glob: string): string => glob.replace(/[*?]/g, 'x');

/** The name of a target that an entry may be meant for. */
export function exampleTarget(entry: TopEntry): string {
  return (
    wordsIn(entry)
      .map(exampleOf)
      .find((name) => name === DOM0 || isQubeName(name)) ?? 'qube'
  );
}

/** The qubes that exist, those that the tops name, and without qubesd one for each glob that none of them fits. */
function qubeNames({ inventory, localName }: Preview, entries: readonly TopEntry[]): Set<string> {
  const existing = [...(inventory?.qubes.values() ?? [])].filter(({ klass }) => !/^(Admin|Remote|Disp)VM$/.test(klass));
  const words = entries.flatMap(wordsIn);
  const isName = (word: string): boolean => (word === DOM0 ? localName !== DOM0 : isQubeName(word));
  const names = new Set([...existing.map(({ name }) => name), ...words.filter(isName)]);
  for (const glob of inventory ? [] : words) {
    const example = exampleOf(glob);
    if (isQubeName(example) && ![localName, ...names].some((name) => fnmatch(name, glob))) names.add(example);
  }
  return names;
}

/** A formula may be asked about a qube that its top names and that is yet to be made. */
async function selectFor(
  preview: Preview,
  words: readonly string[],
  topFiles: TopOptions['topFiles'],
): Promise<string[]> {
  const named = topFiles ? (await topOf(await preview.local(), topFiles)).entries.flatMap(wordsIn) : [];
  const isComing = (word: string): boolean =>
    isQubeName(word) && preview.inventory?.qubes.has(word) === false && named.some((glob) => fnmatch(word, glob));
  return [...(await preview.select(words.filter((word) => !isComing(word)))), ...words.filter(isComing)];
}

/** The top of each of `--targets`, or else of this machine and then of every qube that the tops may match. */
export async function topsFor(
  preview: Preview,
  targets: readonly string[],
  topFiles?: TopOptions['topFiles'],
): Promise<TargetTop[]> {
  const local = targets.length > 0 ? undefined : await topOf(await preview.local(), topFiles);
  const tops = local ? [local] : [];
  const names = local ? qubeNames(preview, local.entries) : await selectFor(preview, targets, topFiles);
  for (const name of names) tops.push(await topOf(await preview.target(name), topFiles));
  return tops;
}
