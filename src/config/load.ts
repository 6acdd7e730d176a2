import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Settings } from './settings.ts';
import type { Site } from './site.ts';

/** Reads `minion` and `minion.d` over Salt's defaults. `configDir` is the site's `/etc/salt` unless set. */
export function loadSettings(
  _site: Site,
  _configDir: string | undefined,
  _warn: (diagnostic: Diagnostic) => void,
): Settings {
  throw new Error('not built yet');
}
