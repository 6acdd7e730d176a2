import { toDict } from '../python/data.ts';
import type { PyDict } from '../python/dict.ts';
import { SECRET_NAMES } from './secret-names.ts';

export const CONFIG_DIR = '/etc/salt';
export const ISOLATIONS = ['dispvm', 'jail'] as const;

/** Long enough to upgrade a template over Tor. */
export const DEFAULT_TIMEOUT_SECONDS = 4 * 3600;

export const QCTL_DEFAULTS = {
  qctl_isolation: 'dispvm',
  qctl_max_concurrency: 4,
  qctl_secrets: SECRET_NAMES,
  qctl_timeout: DEFAULT_TIMEOUT_SECONDS,
};

const MINION = {
  master: 'salt',
  user: 'root',
  root_dir: '/',
  cachedir: '/var/cache/salt/minion',
  extension_modules: '/var/cache/salt/minion/extmods',
  __role: 'minion',
  __cli: 'salt-call',
  default_include: 'minion.d/*.conf',
  file_client: 'local',
  hash_type: 'sha256',
  grains: {},
  nodegroups: {},
  providers: {},
  disable_modules: [],
  log_file: '/var/log/salt/minion',
  log_level: 'warning',
  proxy_host: '',
  proxy_port: 0,
  proxy_username: '',
  proxy_password: '',
  no_proxy: [],
};

const FILES = {
  file_roots: { base: ['/srv/salt', '/srv/spm/salt'] },
  file_ignore_glob: [],
  file_ignore_regex: [],
  fileserver_backend: ['roots'],
  fileserver_followsymlinks: true,
  fileserver_ignoresymlinks: false,
  gitfs_remotes: [],
  gitfs_base: 'master',
  gitfs_root: '',
  gitfs_mountpoint: '',
  gitfs_fallback: '',
  gitfs_saltenv: [],
  gitfs_saltenv_whitelist: [],
  gitfs_saltenv_blacklist: [],
  gitfs_ref_types: ['branch', 'tag', 'sha'],
  gitfs_disable_saltenv_mapping: false,
};

const STATES = {
  saltenv: null,
  lock_saltenv: false,
  state_top: 'top.sls',
  state_top_saltenv: null,
  top_file_merging_strategy: 'merge',
  env_order: [],
  default_top: 'base',
  renderer: 'jinja|yaml',
  jinja_env: {},
  jinja_sls_env: {},
  jinja_trim_blocks: false,
  jinja_lstrip_blocks: false,
  allow_undefined: false,
  test: false,
  failhard: false,
  backup_mode: '',
  state_auto_order: true,
  state_verbose: true,
  state_output: 'full',
  state_output_diff: false,
  state_output_profile: true,
};

const PILLAR = {
  pillar_roots: { base: ['/srv/pillar', '/srv/spm/pillar'] },
  pillarenv: null,
  pillarenv_from_saltenv: false,
  pillar_opts: false,
  pillar_source_merging_strategy: 'smart',
  pillar_merge_lists: false,
  pillar_includes_override_sls: false,
  pillar_raise_on_missing: false,
  ext_pillar: [],
  ext_pillar_first: false,
};

/** Salt's defaults for the settings that qctl or a state tree reads, and qctl's own. */
export function defaultSettings(): PyDict {
  return toDict(structuredClone({ ...MINION, ...FILES, ...STATES, ...PILLAR, ...QCTL_DEFAULTS }));
}
