import type { Memo } from '../../engine/context/memo.ts';
import { foreseenQubes, type ForeseenQubes } from '../modules/qvm/subject.ts';

/** dom0 as its dry runs would have left it. Nothing in it is masked. */
export interface Forecast {
  /** Those that a state would touch. `ForeseenAdmin` lays them over the others. */
  readonly qubes: ForeseenQubes;
}

/** What the states that share this memo foresee from now on, on top of an earlier pass's forecast. */
export function forecastIn(memo: Memo, earlier?: Forecast): Forecast {
  const qubes = memo.of(foreseenQubes);
  earlier?.qubes.forEach((qube, name) => qubes.set(name, qube));
  return { qubes };
}
