import { QctlError, trails, type SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import type { Source } from '../../base/source.ts';
import { UndefinedError } from './undefined.ts';

const LONGEST_TRAIL = 12;

const sameLine = (a: SourceLocation, b?: SourceLocation): boolean => a.file === b?.file && a.line === b.line;

/** Adds how the place of an error was reached. A recursion is named once, not for each turn. */
export function reachedFrom(error: unknown, what: string, location: SourceLocation): unknown {
  if (!(error instanceof QctlError) || !error.location) return error;
  const trail = error.trail ?? [];
  const known = trail.some((step) => step.what === what && sameLine(step.location, location));
  if (!known) error.trail = [...trail.slice(0, LONGEST_TRAIL - 1), { what, location }];
  return error;
}

/** The same text, with one more step in the trail of each of its places, for faults that show only once it is read. */
export function writtenFrom(rendered: Source, what: string, site: () => SourceLocation): Source {
  return {
    text: rendered.text,
    locate(offset) {
      const [inner, location] = [rendered.locate(offset), site()];
      if (sameLine(inner, location)) return inner;
      const place = { ...inner };
      trails.set(place, [...(trails.get(inner) ?? []).slice(0, LONGEST_TRAIL - 1), { what, location }]);
      return place;
    },
  };
}

/** Gives an error that has no place yet the place of the node that was running. */
export function placed(error: unknown, locate: () => SourceLocation): unknown {
  if (error instanceof RangeError) {
    return new QctlError('a value here is too large, nested too deeply, or holds itself', { location: locate() });
  }
  if (error instanceof UndefinedError && !error.usePlaced) {
    error.usePlaced = true;
    if (!sameLine(locate(), error.location)) reachedFrom(error, 'its value is needed at', locate());
  }
  if (error instanceof QctlError) error.location ??= locate();
  return error;
}
