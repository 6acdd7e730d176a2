import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { formatDiagnostic } from '../../base/diagnostics/format.ts';
import { toDict } from '../../base/python/data.ts';
import { PyDict } from '../../base/python/dict.ts';
import type { Context } from '../../engine/context/context.ts';
import type { Emit, TargetEvent } from '../../engine/context/events.ts';
import { assignmentsOf, matchEntries, type MatchedEntry } from '../../engine/top/assign.ts';
import type { Assignment } from '../../engine/top/assignment.ts';
import type { TopEntry } from '../../engine/top/entries.ts';
import { subjectOf } from '../../engine/top/match/matchers.ts';
import { mergedStateTop, warnOfIgnored, type TopOptions } from '../../engine/top/state-top.ts';
import { renderTops, standIn, type Dependency } from './stand-in.ts';

export interface Prediction {
  /** What is assigned for sure. */
  readonly assignments: readonly Assignment[];
  /** False where more may match once the qube's own grains are known. */
  readonly certain: boolean;
  /** The SLS files that are or may be assigned, each with its target where that is still open. Unset if unknown. */
  readonly candidates?: readonly unknown[];
  /** Why the tops do not render for it, whatever its grains are. */
  readonly error?: QctlError;
}

/** The pillar's `qubes:type` and `qubes:tags`, where those are known without rendering it. */
export interface CertainKeys {
  readonly type?: string;
  readonly tags?: () => Promise<string[]>;
}

/** A qube, as dom0 knows it. */
export interface Candidate extends CertainKeys {
  readonly id: string;
  readonly pillar: () => Promise<PyDict>;
}

/** Tells from dom0 what the tops would assign to a qube. `pillar` is asked only where the answer depends on it. */
export type TopPredictor = (qube: Candidate) => Promise<Prediction>;

interface TopRendering {
  readonly entries: readonly TopEntry[] | QctlError;
  readonly read: ReadonlySet<Dependency>;
  readonly events: readonly TargetEvent[];
}

async function renderAs(dom0: Context, options: TopOptions, id: string, pillar = new PyDict()): Promise<TopRendering> {
  const events: TargetEvent[] = [];
  const { context, read } = standIn(dom0, id, pillar, (event) => events.push(event));
  try {
    const top = await renderTops({ context, read }, () => mergedStateTop(context, options));
    warnOfIgnored(context, top);
    return { entries: top.entries, read, events };
  } catch (error) {
    if (error instanceof QctlError) return { entries: error, read, events };
    throw error;
  }
}

/** True where no entry that is still open could add anything. */
function isSettled(entries: readonly MatchedEntry[]): boolean {
  const namesWhere = (verdict: boolean | undefined): string[] =>
    entries.flatMap(({ matched, assignments }) =>
      matched === verdict ? assignments.map((a) => `${a.saltenv}:${a.sls}`) : [],
    );
  const sure = new Set(namesWhere(true));
  return namesWhere(undefined).every((name) => sure.has(name));
}

function candidatesOf({ matched, saltenv, target, matcher, assignments }: MatchedEntry): unknown[] {
  const names = assignments.map((each) => [saltenv, each.saltenv, each.sls]);
  return matched === false ? [] : matched ? names : [[target, matcher, names]];
}

function warningsOnce(emit: Emit): Emit {
  const told = new Set<string>();
  return (event) => {
    const text = event.type === 'warning' ? formatDiagnostic(event.diagnostic) : undefined;
    if (text === undefined || told.has(text)) return;
    told.add(text);
    emit(event);
  };
}

export function topPredictor(dom0: Context, options: TopOptions = {}): TopPredictor {
  const emit = warningsOnce(dom0.emit);
  let first: Promise<TopRendering> | undefined;

  return async ({ id, pillar: renderPillar, type, tags }) => {
    let pillar: PyDict | undefined;
    // A render that learns nothing about the qube gives the same for every qube, so the first serves them all.
    let top = await (first ??= renderAs(dom0, options, id));
    if (top.read.has('id')) top = await renderAs(dom0, options, id);
    if (top.read.has('pillar')) top = await renderAs(dom0, options, id, (pillar = await renderPillar()));
    if (top.read.has('machine')) return { assignments: [], certain: false };
    if (top.entries instanceof QctlError) return { assignments: [], certain: false, error: top.entries };
    top.events.forEach(emit);

    const certain = new PyDict(type ? [['type', type]] : []);
    const wanted = new Set<string | undefined>();
    const knownPillar = ([first, second = '', ...value]: readonly string[]): PyDict | undefined => {
      const key = first === 'qubes' && value.length === 1 ? second : undefined;
      if (key && certain.has(key)) return toDict({ qubes: certain });
      wanted.add(key);
      return pillar;
    };
    const subject = { ...subjectOf({ ...dom0, emit }), id, grains: undefined, pillar: knownPillar };
    let entries = matchEntries(top.entries, subject);
    if (!pillar && wanted.size > 0 && !isSettled(entries)) {
      if (tags && [...wanted].every((key) => key === 'tags')) certain.set('tags', await tags());
      else pillar = await renderPillar();
      entries = matchEntries(top.entries, subject);
    }
    const assignments = assignmentsOf(entries, await dom0.files.environments(), subject.warn);
    return { assignments, certain: isSettled(entries), candidates: entries.flatMap(candidatesOf) };
  };
}
