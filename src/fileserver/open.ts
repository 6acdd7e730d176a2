import type { Settings } from '../config/settings.ts';
import type { Site } from '../config/site.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { FileServer } from './file-server.ts';

export interface FileServers {
  /** `salt://` as dom0 sees it. */
  readonly files: FileServer;
  /** `salt://` as a worker may see it: without any pillar file, `.git`, or path that climbs out. */
  readonly filesForQubes: FileServer;
  readonly pillarFiles: FileServer;
}

/** Reads nothing until it is asked. */
export function openFileServers(
  _site: Site,
  _settings: Settings,
  _warn: (diagnostic: Diagnostic) => void,
): FileServers {
  throw new Error('not built yet');
}
