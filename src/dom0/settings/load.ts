import os from 'node:os';
import path from 'node:path';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { PyDict } from '../../base/python/dict.ts';
import { CONFIG_DIR, defaultSettings } from '../../base/settings/defaults.ts';
import { Settings } from '../../base/settings/settings.ts';
import type { Site } from '../../engine/context/site.ts';
import { checkSettings } from './check.ts';
import { follow } from './dom0-files.ts';
import { warnOfMasterSettings } from './master.ts';
import { replaceKeys, SettingsFiles, type Warn } from './read-files.ts';

const OLD_NAMES = {
  environment: 'saltenv',
  gitfs_env_whitelist: 'gitfs_saltenv_whitelist',
  gitfs_env_blacklist: 'gitfs_saltenv_blacklist',
};

function adoptOldNames(written: PyDict): void {
  for (const [old, current] of Object.entries(OLD_NAMES)) {
    if (written.has(old) && !written.has(current))
      written.set(current, written.get(old) ?? null, written.originOf(old));
  }
}

function settleId(settings: Settings, files: SettingsFiles, folder: string): void {
  const written = settings.string('id');
  const file = path.join(folder, 'minion_id');
  const kept = written ? undefined : files.text(file)?.split('\n')[0]?.trim();
  settings.values.set('id', written || kept || os.hostname(), kept ? { file, line: 1 } : undefined);
}

/** Reads `minion` and `minion.d` over Salt's defaults. `configDir` is the site's `/etc/salt` unless set. */
export function loadSettings(site: Site, configDir: string | undefined, warn: Warn): Settings {
  const folder = path.resolve(configDir ?? CONFIG_DIR);
  if (configDir !== undefined && !follow(site, folder)?.stats.isDirectory()) {
    throw new QctlError(`the configuration folder ${folder} does not exist`, {
      hint: "--config-dir names the folder that holds 'minion' and 'minion.d'.",
    });
  }
  const files = new SettingsFiles(site, warn);
  const minion = path.join(folder, 'minion');
  const written = files.withDropIns(minion);
  adoptOldNames(written);

  const settings = new Settings(replaceKeys(defaultSettings(), written));
  settings.values.set('conf_file', minion).set('config_dir', folder);
  settings.values.set('grains', replaceKeys(files.mapping(path.join(folder, 'grains')), settings.dict('grains')));
  settleId(settings, files, folder);
  checkSettings(settings, warn);
  warnOfMasterSettings(site, folder, settings, warn);
  return settings;
}
