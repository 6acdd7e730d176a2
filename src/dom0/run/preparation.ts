import type { PyDict } from '../../base/python/dict.ts';
import type { Dispatch } from '../job/qube-job.ts';
import type { SelectedQube } from '../plan/plan.ts';
import { preflight } from '../plan/preflight.ts';
import { usesJail } from './run-settings.ts';

/** What dom0 does for each job before anything boots: it renders the pillar, and looks for mistakes. */
export class Preparation {
  readonly #pillars = new Map<SelectedQube, Promise<PyDict>>();

  constructor(private readonly dispatch: Dispatch) {}

  /** For a job that is next in line, so that no place is held for this. The job reports any error at its turn. */
  begin(target: SelectedQube): void {
    this.#checkedPillar(target).catch(() => undefined);
  }

  /** At the job's turn. It tells of the call only once the pillar's secrets are known, and can be masked. */
  async pillarOf(target: SelectedQube): Promise<PyDict> {
    const { record } = target;
    await record.pillar(this.dispatch.dom0.context).finally(() => record.called());
    return this.#checkedPillar(target);
  }

  #checkedPillar(target: SelectedQube): Promise<PyDict> {
    if (!this.#pillars.has(target)) this.#pillars.set(target, this.#prepare(target));
    return this.#pillars.get(target)!;
  }

  async #prepare({ qube, record, prediction }: SelectedQube): Promise<PyDict> {
    const { run, dom0 } = this.dispatch;
    const pillar = await record.pillar(dom0.context);
    const boots = qube.state !== 'Running' || !usesJail(run.options.settings);
    if (boots) await preflight(dom0, { qube, call: record.call, pillar, prediction });
    return pillar;
  }
}
