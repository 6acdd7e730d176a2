import path from 'node:path';
import type { Site } from '../../engine/context/site.ts';

const DOM0_FOLDERS = /^\/(etc\/salt|srv|var\/log|var\/cache|var\/lib\/qctl|var\/run|run)(\/|$)/;

/** A path in one of the folders that a sandbox's dom0 has of its own. */
export const isDom0Path = (file: string): boolean => DOM0_FOLDERS.test(file);

export function findSite(environment: NodeJS.ProcessEnv = process.env): Site {
  const folderRoot = environment.QCTL_FOLDER_ROOT;
  return {
    qubesdSocket: environment.QCTL_QUBESD_SOCKET ?? '/var/run/qubesd.sock',
    qrexecClient: environment.QCTL_QREXEC_CLIENT ?? '/usr/bin/qrexec-client',
    folderRoot,
    path: (dom0Path) => (folderRoot && isDom0Path(dom0Path) ? path.join(folderRoot, dom0Path) : dom0Path),
  };
}
