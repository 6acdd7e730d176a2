import path from 'node:path';

/** Where dom0's own things are found. Only a sandbox moves them, and it says so in the environment. */
export interface Site {
  readonly qubesdSocket: string;
  readonly qrexecClient: string;
  /** Set where dom0 is a plain folder: the folder that stands for `/`. */
  readonly folderRoot: string | undefined;
  /** Where a path of dom0's, such as `/srv/salt` or `/var/log/qubes`, really is. */
  path(dom0Path: string): string;
}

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
