import { QctlError, type SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { truthy } from '../../base/python/compare.ts';
import { PyDict } from '../../base/python/dict.ts';
import { itemOrigins } from '../../base/python/origin.ts';
import { repr, str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import type { ServedFile } from '../fileserver/file-server.ts';
import type { Assignment } from './assignment.ts';
import type { Match } from './match/logic.ts';
import { matchTarget, type Subject } from './match/matchers.ts';

/** One environment's part of a top file, as it was rendered. */
export interface TopSection {
  readonly saltenv: string;
  readonly file: ServedFile;
  readonly location: SourceLocation;
  readonly targets: Value;
}

/** One target of a top file, with what it is given. */
export interface TopEntry {
  readonly saltenv: string;
  readonly target: string;
  readonly location: SourceLocation;
  /** `compound` unless set. */
  matcher?: string;
  /** Pillar tops only. */
  order: number;
  ignoreMissing: boolean;
  readonly assignments: Assignment[];
  /** Entries that apply only where this one does. */
  readonly subfilters: TopEntry[];
}

export const targetsIn = (entries: readonly TopEntry[]): string[] =>
  entries.flatMap(({ target, subfilters }) => [target, ...targetsIn(subfilters)]);

function slsName(value: Value, location: SourceLocation): string {
  if (value !== null && value !== '' && !(value instanceof PyDict) && !Array.isArray(value)) return str(value);
  throw new QctlError(`expected the name of an SLS, but found ${repr(value)}`, { location });
}

function readItem(entry: TopEntry, item: Value, section: TopSection): void {
  const { location, file } = section;
  const assign = (saltenv: string, name: Value): number =>
    entry.assignments.push({ saltenv, sls: slsName(name, location), location, topEnv: file.saltenv });
  if (!(item instanceof PyDict)) return void assign(entry.saltenv, item);
  for (const [key, value] of item) {
    if (key === 'match') entry.matcher = str(value);
    else if (key === 'order') entry.order = Math.trunc(Number(str(value))) || 0;
    else if (key === 'ignore_missing') entry.ignoreMissing = truthy(value);
    else if (key === 'subfilter') entry.subfilters.push(...entriesOf({ ...section, targets: value }));
    else assign(str(key), value);
  }
}

/** Checks a section. One that is ignored is never checked, as in Salt. */
export function entriesOf(section: TopSection): TopEntry[] {
  const { saltenv, targets } = section;
  if (!(targets instanceof PyDict)) {
    const hint = "Indent targets below it, each with a list:  '*': [some.sls]";
    throw new QctlError(`'${saltenv}' in a top file must hold targets, not ${repr(targets)}`, {
      location: section.location,
      hint,
    });
  }
  return [...targets].map(([key, items]) => {
    const [target, location] = [str(key), targets.originOf(key) ?? section.location];
    if (!Array.isArray(items)) {
      const hint = "Start each name with '- ', on a line of its own.";
      throw new QctlError(`the target '${target}' must hold a list of SLS names, not ${repr(items)}`, {
        location,
        hint,
      });
    }
    const entry: TopEntry = {
      saltenv,
      target,
      location,
      order: 0,
      ignoreMissing: false,
      assignments: [],
      subfilters: [],
    };
    items.forEach((item, index) =>
      readItem(entry, item, { ...section, location: itemOrigins.get(items)?.[index] ?? location }),
    );
    return entry;
  });
}

export function matchEntry(entry: TopEntry, subject: Subject): Match {
  const { matcher = 'compound', target, location } = entry;
  const typo = entry.assignments.find(({ sls }) => /^match\s*:/.test(sls));
  if (typo) {
    const message = `${repr(typo.sls)} is read as the name of an SLS, not as a matcher`;
    subject.warn({ message, location: typo.location, hint: "Put an ordinary space after 'match:'." });
  }
  try {
    return matchTarget(matcher, target, { ...subject, warn: (warning) => subject.warn({ ...warning, location }) });
  } catch (error) {
    if (error instanceof QctlError) error.location ??= location;
    throw error;
  }
}
