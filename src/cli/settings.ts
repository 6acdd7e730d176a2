import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import type { Diagnostic } from '../base/diagnostics/diagnostic.ts';
import { showStacksAt } from '../base/diagnostics/internal-error.ts';
import { ISOLATIONS } from '../base/settings/defaults.ts';
import type { Settings } from '../base/settings/settings.ts';
import { TREE_PILLAR } from '../dom0/fileserver/for-qubes.ts';
import { LARGEST_SETTING } from '../dom0/run/run-settings.ts';
import { loadSettings } from '../dom0/settings/load.ts';
import type { Site } from '../engine/context/site.ts';
import { LOG_LEVEL_NAMES } from '../ui/messages.ts';
import { STATE_OUTPUTS } from '../ui/output/highstate.ts';
import { UsageError, type CommandLine } from './command-line.ts';
import type { FlagName } from './flags.ts';

function folder(line: CommandLine, name: FlagName, site: Site): string | undefined {
  const given = line.value(name);
  if (given === undefined) return undefined;
  const absolute = path.resolve(given);
  const onDisk = site.path(absolute);
  if (existsSync(onDisk) && statSync(onDisk).isDirectory()) return absolute;
  throw new UsageError(
    `--${name}: there is no folder ${absolute}`,
    'Give a folder that exists, and that you may read.',
  );
}

/** A tree that brings its pillar along, as an exported one does, needs no second flag. */
function treePillar(line: CommandLine, site: Site): { base: string[] } | undefined {
  const tree = folder(line, 'file-root', site);
  const root = tree && path.join(tree, TREE_PILLAR);
  return root && existsSync(site.path(path.join(root, 'top.sls'))) ? { base: [root] } : undefined;
}

/** The settings in the files, with the flags laid over them. */
export function settingsFor(line: CommandLine, site: Site, warn: (diagnostic: Diagnostic) => void): Settings {
  const roots = (name: FlagName): { base: string[] } | undefined => {
    const root = folder(line, name, site);
    return root === undefined ? undefined : { base: [root] };
  };
  const verbose = line.choice('state-verbose', ['true', 'false']);
  const overrides = {
    id: line.value('id'),
    file_roots: roots('file-root'),
    pillar_roots: roots('pillar-root') ?? treePillar(line, site),
    log_level: line.choice('log-level', LOG_LEVEL_NAMES),
    state_output: line.choice('state-output', STATE_OUTPUTS),
    state_verbose: verbose && verbose === 'true',
    qctl_isolation: line.choice('isolation', ISOLATIONS),
    qctl_max_concurrency: line.integer('max-concurrency', 1, LARGEST_SETTING),
    qctl_timeout: line.integer('timeout', 1, LARGEST_SETTING),
  };
  const configDir = folder(line, 'config-dir', site);
  const settings = loadSettings(site, configDir && site.path(configDir), warn).with(overrides);
  showStacksAt(settings.string('log_level'));
  return settings;
}
