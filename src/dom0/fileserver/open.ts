import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { Site } from '../../engine/context/site.ts';
import type { FileServer } from '../../engine/fileserver/file-server.ts';
import type { Warn } from '../settings/read-files.ts';
import type { Backend } from './backend.ts';
import { safeForQubes } from './for-qubes.ts';
import { withoutIgnored } from './ignored.ts';
import { Roots } from './roots.ts';
import { Server } from './server.ts';

export interface FileServers {
  /** `salt://` as dom0 sees it. */
  readonly files: FileServer;
  /** `salt://` as a worker may see it: without any pillar file, `.git`, or path that climbs out. */
  readonly filesForQubes: FileServer;
  readonly pillarFiles: FileServer;
}

async function openBackends(site: Site, settings: Settings, warn: Warn): Promise<Backend[]> {
  const names = new Set(settings.strings('fileserver_backend').map((name) => (name === 'git' ? 'gitfs' : name)));
  if (settings.flag('gitfs_remotes') && !names.has('gitfs')) {
    warn({
      message: 'gitfs_remotes has no effect, because fileserver_backend does not list gitfs',
      location: settings.values.originOf('gitfs_remotes'),
      hint: "Add 'fileserver_backend: [roots, gitfs]' beside it.",
    });
  }
  const backends: Backend[] = [];
  for (const name of names) {
    if (name === 'roots') backends.push(new Roots(site, settings, 'file_roots'));
    else if (name === 'gitfs') backends.push(...(await import('./git/remotes.ts')).openRemotes(site, settings, warn));
    else {
      const location = settings.values.originOf('fileserver_backend');
      throw new QctlError(`qctl has no file server backend '${name}'`, { location, hint: 'It has roots and gitfs.' });
    }
  }
  return backends;
}

/** Reads nothing until it is asked. */
export function openFileServers(site: Site, settings: Settings, warn: Warn): FileServers {
  let opened: Promise<Backend[]> | undefined;
  const backends = (): Promise<Backend[]> => (opened ??= openBackends(site, settings, warn));
  const pillarRoots = new Roots(site, settings, 'pillar_roots');
  const filter = withoutIgnored(settings);
  return {
    files: new Server(backends, filter),
    filesForQubes: new Server(backends, safeForQubes(site, pillarRoots, filter, warn)),
    pillarFiles: new Server(() => Promise.resolve([pillarRoots]), filter),
  };
}
