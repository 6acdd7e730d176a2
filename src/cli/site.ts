import { machineSite } from '../dom0/settings/site.ts';
import type { Site } from '../engine/context/site.ts';
import { inPlainFolder } from '../sandbox/folder/site.ts';

/** The site that this process runs in. A sandbox of plain folders names itself in the environment. */
export function findSite(environment: NodeJS.ProcessEnv = process.env): Site {
  const [machine, root] = [machineSite(environment), environment.QCTL_FOLDER_ROOT];
  return root ? inPlainFolder(machine, root) : machine;
}
