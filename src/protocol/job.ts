import type { Diagnostic } from '../base/diagnostics/diagnostic.ts';
import type { Json } from '../base/python/data.ts';
import { PyDict } from '../base/python/dict.ts';
import type { Value } from '../base/python/value.ts';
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
  | { readonly type: 'drained'; readonly bytes: number }
  | { readonly type: 'target-exited'; readonly status: number }
  | { readonly type: 'heartbeat' }
  | { readonly type: 'stop' };

/** What rendering, tops and states read. dom0's grains, its paths and whatever else a user has set stay in dom0. */
const SHARED_SETTINGS = new Set(
  `saltenv environment lock_saltenv pillarenv pillarenv_from_saltenv test failhard
  state_top state_top_saltenv default_top top_file_merging_strategy env_order nodegroups topd_dir_name
  renderer renderer_blacklist renderer_whitelist allow_undefined yaml_utf8
  jinja_env jinja_sls_env jinja_trim_blocks jinja_lstrip_blocks
  state_auto_order state_aggregate state_verbose state_output state_output_diff disabled_requisites
  pillar_source_merging_strategy pillar_merge_lists pillar_raise_on_missing
  backup_mode cachedir cmd_safe obfuscate_templates hash_type providers file_client log_level qctl_secrets
  proxy_host proxy_port proxy_username proxy_password no_proxy`.split(/\s+/),
);

function sharedSettings({ values }: Settings, id: string): PyDict {
  const shared = values.copy();
  for (const key of shared.keys()) if (typeof key !== 'string' || !SHARED_SETTINGS.has(key)) shared.delete(key);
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
