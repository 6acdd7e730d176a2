import type { Diagnostic } from '../base/diagnostics/diagnostic.ts';
import type { Json } from '../base/python/data.ts';
import { PyDict } from '../base/python/dict.ts';
import type { Value } from '../base/python/value.ts';
import { isForWorkers } from '../base/settings/defaults.ts';
import { Settings } from '../base/settings/settings.ts';
import type { Call } from '../engine/context/call.ts';
import { Secrets, type KnownSecret } from '../language/secrets/secrets.ts';
import { encodeValue, wireValue } from './wire-value.ts';

/** All that a worker is told. */
export interface Job {
  readonly id: string;
  /** The qube's class, which decides what a halt undoes there. */
  readonly klass: string;
  readonly call: Call;
  readonly settings: Settings;
  readonly pillar: PyDict;
  /** Of these, the worker is told only those that stand in the rest of its job. */
  readonly secrets: Secrets;
}

/** What the coordinator says to a worker. Each request for a file gets one answer, in order. */
export type CoordinatorMessage =
  | { readonly type: 'job'; readonly job: Json }
  | { readonly type: 'answer'; readonly value?: unknown; readonly error?: Diagnostic }
  /** The body is a piece of the file, which answers a `read`. */
  | { readonly type: 'piece'; readonly isLast: boolean }
  /** The body is what the target wrote. */
  | { readonly type: 'stdout' | 'stderr' }
  | { readonly type: 'drained'; readonly bytes: number }
  | { readonly type: 'target-exited'; readonly status: number }
  | { readonly type: 'heartbeat' }
  | { readonly type: 'stop' };

function sharedSettings({ values }: Settings, id: string): PyDict {
  const shared = values.copy();
  for (const key of shared.keys()) if (typeof key !== 'string' || !isForWorkers(key)) shared.delete(key);
  return shared.set('id', id);
}

export function encodeJob({ id, klass, call, settings, pillar, secrets }: Job): Json {
  const data = [[...call.args], call.keywords, sharedSettings(settings, id), pillar];
  return encodeValue([id, klass, call.fn, ...data, secrets.within(data)]);
}

export function decodeJob(wire: Json): Job {
  type Fields = [string, string, string, Value[], PyDict, PyDict, PyDict, KnownSecret[]];
  const [id, klass, fn, args, keywords, values, pillar, known] = wireValue(wire, 'the job') as Fields;
  const settings = new Settings(values);
  const secrets = new Secrets(settings, known);
  secrets.learn(pillar);
  return { id, klass, call: { fn, args, keywords }, settings, pillar, secrets };
}
