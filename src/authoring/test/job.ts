import type { Json } from '../../base/python/data.ts';
import type { PyDict } from '../../base/python/dict.ts';
import { encodeValue, wireValue } from '../../protocol/wire-value.ts';
import type { Trial } from './test-file.ts';

/** What a sandbox's dom0 is asked to do. It comes on stdin, as the settings and the pillar may hold secrets. */
export interface TrialJob {
  readonly trial: Trial;
  readonly settings: PyDict;
}

export function encodeTrialJob({ trial, settings }: TrialJob): string {
  return JSON.stringify({
    trial: { ...trial, pillar: encodeValue(trial.pillar), fleet: undefined },
    settings: encodeValue(settings),
  });
}

export function decodeTrialJob(text: string): TrialJob {
  const { trial, settings } = JSON.parse(text) as { trial: Omit<Trial, 'pillar'> & { pillar: Json }; settings: Json };
  return {
    trial: { ...trial, pillar: wireValue(trial.pillar, 'the pillar') as PyDict },
    settings: wireValue(settings, 'the settings') as PyDict,
  };
}
