import { diagnosticsOf } from '../../base/diagnostics/diagnostic.ts';
import { formatDiagnostic } from '../../base/diagnostics/format.ts';
import type { Prediction } from '../../dom0/plan/predict.ts';
import type { Preview } from '../preview/preview.ts';
import { survey } from '../preview/survey.ts';
import type { TargetDiff } from './differences.ts';

/** A qube that does not exist cannot have a dry run, so its states are rendered here, as `lint` does it. */
export async function asNewQube(skipped: TargetDiff, prediction: Prediction, preview: Preview): Promise<TargetDiff> {
  const { mask } = preview.secrets;
  const target = await preview.target(skipped.target);
  const { chunks, renderings, errors } = await survey(target, prediction.assignments);
  const rendered = [...renderings.values()];
  const guessed = rendered.some(({ assumptions }) => assumptions.length > 0);
  // A fault that rests on a guess may be none in the qube itself.
  const faults = [
    ...(prediction.error ? diagnosticsOf(prediction.error) : []),
    ...(target.pillarAssumptions.length > 0 ? [] : target.pillarErrors),
    ...rendered.flatMap((rendering) => (rendering.assumptions.length > 0 ? [] : rendering.errors)),
    ...(guessed ? [] : errors),
  ].map((fault) => mask(formatDiagnostic(fault)));
  return {
    ...skipped,
    status: faults.length > 0 ? 'failed' : 'new',
    reason: faults.length > 0 ? 'it would be new, and its states do not render' : undefined,
    wouldGet: {
      sls: prediction.assignments.map(({ sls }) => mask(sls)),
      states: chunks.map(({ id, state, fun, name }) => ({ id: mask(id), fn: `${state}.${fun}`, name: mask(name) })),
      certain: prediction.certain && !guessed,
    },
    errors: faults,
  };
}
