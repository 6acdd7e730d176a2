import type { PyDict } from '../../base/python/dict.ts';
import type { Value } from '../../base/python/value.ts';
import type { StateSummary } from '../context/events.ts';

/** Every state that a target has ended, those of nested runs too. */
export const endedStates = (): StateSummary[] => [];

const isPath = (value: Value | undefined): value is string => typeof value === 'string' && /^[/~]/.test(value);

/** The place that a state declared, or else the file that it `creates`. */
export const placeOf = (declared: string | undefined, low: PyDict): string | undefined =>
  [declared, low.get('creates')].flat().find(isPath);
