import { toDict } from '../../base/python/data.ts';
import { PyDict } from '../../base/python/dict.ts';
import type { Value } from '../../base/python/value.ts';
import { loadRecord, type GoodRun } from '../../dom0/changed/records.ts';
import { planQubes } from '../../dom0/plan/plan.ts';
import { UNCHANGED } from '../../dom0/report/verdict.ts';
import { DOM0, type RunOptions } from '../../dom0/run/events.ts';
import type { QubesPass } from '../../dom0/run/passes.ts';
import { Run } from '../../dom0/run/run.ts';
import { wireValue } from '../../protocol/wire-value.ts';
import type { PreviewOptions } from '../preview/preview.ts';
import type { Explanation } from './explanation.ts';

type Asked = Pick<QubesPass, 'call' | 'tops'>;

/** The last run's call again. The record has none of its secrets, so the user's `KEY=VALUE` are laid over it. */
function askedBefore(good: GoodRun | undefined, { saltenv, pillarenv, pillar }: PreviewOptions): Asked {
  const given = toDict({ saltenv, pillarenv, pillar });
  if (!good) return { call: { fn: 'state.apply', args: [], keywords: given }, tops: { saltenv } };
  const [fn, [args, keywords]] = wireValue(good.call, 'the record') as [string, [Value[], PyDict]];
  return { call: { fn, args, keywords: new PyDict([...keywords, ...given]) }, tops: good.tops as QubesPass['tops'] };
}

async function notesOn(run: Run, name: string, given: PreviewOptions): Promise<string[]> {
  if (name === DOM0) return ['dom0 always runs, as it needs no boot.'];
  const good = loadRecord(run.history.store, name)?.good;
  const { jobs, skipped } = await planQubes(run, { ...askedBefore(good, given), selection: { targets: [name] } });
  if (skipped[0]?.reason === UNCHANGED) return ['Nothing differs from its last good run, so --changed skips it.'];
  if (!jobs[0]) return [`It is skipped in any case: ${skipped[0]?.reason}.`];
  const since = good ? `These differ from its run of ${new Date(good.at).toISOString()}:` : 'It would run:';
  return [since, ...(jobs[0].differences ?? []).map((difference) => `  ${difference}`)];
}

/** What `--changed` would find for each qube, were its last call made again. */
export function explainChanged(
  { site, settings }: Pick<RunOptions, 'site' | 'settings'>,
  names: readonly string[],
  given: PreviewOptions,
): Promise<Explanation[]> {
  const never = new AbortController().signal;
  const options = { site, settings, changedOnly: true, stop: never, kill: never, onEvent: () => undefined };
  return Run.with(options, async (run) => {
    const explanations: Explanation[] = [];
    for (const target of names)
      explanations.push({
        subject: 'changed',
        target,
        facts: [],
        ignored: [],
        notes: await notesOn(run, target, given),
      });
    return explanations;
  });
}
