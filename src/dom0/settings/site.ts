import type { Site } from '../../engine/context/site.ts';
import { withSelinuxLabels } from '../../engine/host/selinux.ts';

/** This machine as dom0, with everything at its own path. */
export function machineSite(environment: NodeJS.ProcessEnv): Site {
  return {
    qubesdSocket: environment.QCTL_QUBESD_SOCKET ?? '/var/run/qubesd.sock',
    qrexecClient: environment.QCTL_QREXEC_CLIENT ?? '/usr/bin/qrexec-client',
    workerEntry: 'qube',
    path: (dom0Path) => dom0Path,
    followedPath: (dom0Path) => dom0Path,
    adaptHost: withSelinuxLabels,
    toolHost: (dom0) => dom0,
  };
}
