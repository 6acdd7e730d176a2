import type { Diagnostic } from '../base/diagnostics/diagnostic.ts';
import type { Settings } from '../base/settings/settings.ts';
import { type Site } from '../engine/context/site.ts';
import { Messages } from '../ui/messages.ts';
import type { CommandLine } from './command-line.ts';
import { settingsFor } from './settings.ts';
import { findSite } from './site.ts';

/** What every command that reads the Salt set-up starts from. */
export interface Setup {
  readonly site: Site;
  readonly settings: Settings;
  readonly messages: Messages;
}

export function setUp(line: CommandLine, site: Site = findSite()): Setup {
  const warnings: Diagnostic[] = [];
  const settings = settingsFor(line, site, (diagnostic) => warnings.push(diagnostic));
  const messages = new Messages(settings.string('log_level'));
  for (const diagnostic of warnings) messages.warn(diagnostic);
  return { site, settings, messages };
}
