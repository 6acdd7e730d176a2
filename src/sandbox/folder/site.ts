import fs from 'node:fs';
import path from 'node:path';
import { localHost } from '../../dom0/host/local-host.ts';
import { nameOf, native } from '../../dom0/host/system-call.ts';
import { MAX_LINK_HOPS } from '../../dom0/settings/dom0-files.ts';
import type { Site } from '../../engine/context/site.ts';
import { confineToFolder, NO_COMMANDS } from './host.ts';

const DOM0_FOLDERS = /^\/(etc\/salt|srv|var\/log|var\/cache|var\/lib\/qctl|var\/run|run)(\/|$)/;

/** A path in one of the folders that a sandbox's dom0 has of its own. */
export const isDom0Path = (file: string): boolean => DOM0_FOLDERS.test(file);

/** The kernel would follow a link to `/srv/...` out of the folder, so each step is mapped. */
function followedPath(this: Site, dom0Path: string): string {
  const ahead = dom0Path.split('/');
  let reached = '/';
  let hops = 0;
  for (let name = ahead.shift(); name !== undefined && hops <= MAX_LINK_HOPS; name = ahead.shift()) {
    const next = path.join(reached, name);
    if (fs.lstatSync(native(this.path(next)), { throwIfNoEntry: false })?.isSymbolicLink()) {
      const target = nameOf(fs.readlinkSync(native(this.path(next)), 'buffer'));
      ahead.unshift(...target.split('/'));
      if (path.isAbsolute(target)) reached = '/';
      hops++;
    } else reached = next;
  }
  return this.path(reached);
}

/** A site whose dom0 is the folder `root`, and whose qubes are folders too. */
export function inPlainFolder(machine: Site, root: string): Site {
  return {
    ...machine,
    workerEntry: 'plainFolder',
    whyNoCommands: NO_COMMANDS,
    path: (dom0Path) => (isDom0Path(dom0Path) ? path.join(root, dom0Path) : dom0Path),
    followedPath,
    // A qube names its own folder.
    adaptHost: (host) => confineToFolder(host, host.facts.environment.QCTL_FOLDER_ROOT ?? root),
    // The sandbox's own Qubes tools run on the machine, as whoever runs qctl.
    toolHost: (dom0) => ({ ...dom0, run: (argv, options) => localHost().run(argv, { ...options, user: undefined }) }),
  };
}
