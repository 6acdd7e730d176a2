import { passesOfCall } from '../dom0/run/passes.ts';
import { Run } from '../dom0/run/run.ts';
import { checkOptions } from './check-options.ts';
import { applyCall, runOptions, type CommonOptions, type StateOptions } from './options.ts';
import { publicResult, type Result } from './results.ts';

/** Each does what the flag of the same name does. */
export interface ApplyOptions extends CommonOptions, StateOptions {
  readonly targets?: readonly string[];
  readonly exclude?: readonly string[];
  readonly all?: boolean;
  readonly templates?: boolean;
  readonly standalones?: boolean;
  readonly app?: boolean;
  readonly skipDom0?: boolean;
  readonly dom0Only?: boolean;
  readonly keepGoing?: boolean;
  readonly rollback?: boolean;
}

/** `qctl state.apply`. A failed state is a result; it rejects only where nothing has been changed. */
export async function apply(options: ApplyOptions = {}): Promise<Result> {
  checkOptions('apply', options);
  const { targets, exclude, all, templates, standalones, app, skipDom0, dom0Only, keepGoing, rollback } = options;
  const selection = { targets, exclude, all, templates, standalones, app };
  const passes = passesOfCall(applyCall(options), { selection, skipDom0 });
  return publicResult(
    await Run.with({ ...runOptions(options), dom0Only, keepGoing, rollback }, (run) => run.perform(passes)),
  );
}
