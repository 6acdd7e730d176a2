import type { FleetResult, FleetRun } from './run.ts';

/** Runs one call in dom0, then in each selected qube. It throws only where nothing has been changed yet. */
export function runFleet(_run: FleetRun): Promise<FleetResult> {
  throw new Error('not built yet');
}
