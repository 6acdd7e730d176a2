import { toDict, type Data } from '../python/data.ts';
import type { PyDict } from '../python/dict.ts';
import { SECRET_NAMES } from './secret-names.ts';

export const CONFIG_DIR = '/etc/salt';
export const ISOLATIONS = ['dispvm', 'jail'] as const;

/** Long enough to upgrade a template over Tor. */
export const DEFAULT_TIMEOUT_SECONDS = 4 * 3600;

interface SettingDeclaration {
  /** Without one, the setting is absent until a user sets it. */
  readonly byDefault?: Data;
  readonly isForWorkers: boolean;
}

/** A setting that rendering, tops or states read for a qube. A qube that takes over its worker can read it too. */
const shared = (byDefault?: Data): SettingDeclaration => ({ byDefault, isForWorkers: true });
const dom0Only = (byDefault: Data): SettingDeclaration => ({ byDefault, isForWorkers: false });

export const QCTL_SETTINGS = {
  qctl_isolation: dom0Only('dispvm'),
  qctl_max_concurrency: dom0Only(4),
  qctl_secrets: shared(SECRET_NAMES),
  qctl_timeout: dom0Only(DEFAULT_TIMEOUT_SECONDS),
};

const MINION = {
  master: dom0Only('salt'),
  user: dom0Only('root'),
  root_dir: dom0Only('/'),
  cachedir: shared('/var/cache/salt/minion'),
  extension_modules: dom0Only('/var/cache/salt/minion/extmods'),
  __role: dom0Only('minion'),
  __cli: dom0Only('salt-call'),
  default_include: dom0Only('minion.d/*.conf'),
  file_client: shared('local'),
  hash_type: shared('sha256'),
  grains: dom0Only({}),
  nodegroups: shared({}),
  providers: shared({}),
  disable_modules: dom0Only([]),
  log_file: dom0Only('/var/log/salt/minion'),
  log_level: shared('warning'),
  proxy_host: shared(''),
  proxy_port: shared(0),
  proxy_username: shared(''),
  proxy_password: shared(''),
  no_proxy: shared([]),
};

const FILES = {
  file_roots: dom0Only({ base: ['/srv/salt', '/srv/spm/salt'] }),
  file_ignore_glob: dom0Only([]),
  file_ignore_regex: dom0Only([]),
  fileserver_backend: dom0Only(['roots']),
  fileserver_followsymlinks: dom0Only(true),
  fileserver_ignoresymlinks: dom0Only(false),
  gitfs_remotes: dom0Only([]),
  gitfs_base: dom0Only('master'),
  gitfs_root: dom0Only(''),
  gitfs_mountpoint: dom0Only(''),
  gitfs_fallback: dom0Only(''),
  gitfs_saltenv: dom0Only([]),
  gitfs_saltenv_whitelist: dom0Only([]),
  gitfs_saltenv_blacklist: dom0Only([]),
  gitfs_ref_types: dom0Only(['branch', 'tag', 'sha']),
  gitfs_disable_saltenv_mapping: dom0Only(false),
};

const STATES = {
  saltenv: shared(null),
  lock_saltenv: shared(false),
  state_top: shared('top.sls'),
  state_top_saltenv: shared(null),
  top_file_merging_strategy: shared('merge'),
  env_order: shared([]),
  default_top: shared('base'),
  renderer: shared('jinja|yaml'),
  jinja_env: shared({}),
  jinja_sls_env: shared({}),
  jinja_trim_blocks: shared(false),
  jinja_lstrip_blocks: shared(false),
  allow_undefined: shared(false),
  test: shared(false),
  failhard: shared(false),
  backup_mode: shared(''),
  state_auto_order: shared(true),
  state_verbose: shared(true),
  state_output: shared('full'),
  state_output_diff: shared(false),
  state_output_profile: dom0Only(true),
  environment: shared(),
  topd_dir_name: shared(),
  renderer_blacklist: shared(),
  renderer_whitelist: shared(),
  yaml_utf8: shared(),
  state_aggregate: shared(),
  disabled_requisites: shared(),
  cmd_safe: shared(),
  obfuscate_templates: shared(),
};

const PILLAR = {
  pillar_roots: dom0Only({ base: ['/srv/pillar', '/srv/spm/pillar'] }),
  pillarenv: shared(null),
  pillarenv_from_saltenv: shared(false),
  pillar_opts: dom0Only(false),
  pillar_source_merging_strategy: shared('smart'),
  pillar_merge_lists: shared(false),
  pillar_includes_override_sls: dom0Only(false),
  pillar_raise_on_missing: shared(false),
  ext_pillar: dom0Only([]),
  ext_pillar_first: dom0Only(false),
};

const DECLARED = Object.entries({ ...MINION, ...FILES, ...STATES, ...PILLAR, ...QCTL_SETTINGS });

/** Salt's defaults for the settings that qctl or a state tree reads, and qctl's own. */
export function defaultSettings(): PyDict {
  return toDict(structuredClone(Object.fromEntries(DECLARED.map(([key, { byDefault }]) => [key, byDefault]))));
}

/** A setting that is not declared, such as one that a user has made up, stays in dom0. */
export const isForWorkers = (name: string): boolean =>
  DECLARED.some(([key, setting]) => key === name && setting.isForWorkers);
