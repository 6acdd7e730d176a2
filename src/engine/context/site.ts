import type { Host } from '../host/host.ts';

/** Where dom0's things are found, and how they are reached. A run is handed one, and never asks which it has. */
export interface Site {
  readonly qubesdSocket: string;
  readonly qrexecClient: string;
  /** Which export of `worker.js` a worker starts with. */
  readonly workerEntry: string;
  /** Why neither dom0 nor a qube can run a command, where that is so. */
  readonly whyNoCommands?: string;
  /** Where a path of dom0's, such as `/srv/salt` or `/var/log/qubes`, really is. */
  path(dom0Path: string): string;
  /** The same, for a call that follows links. */
  followedPath(dom0Path: string): string;
  /** The host that states get, given the bare machine. */
  adaptHost(machine: Host): Host;
  /** The host that runs Qubes' own programs, given that of dom0's states. */
  toolHost(dom0: Host): Host;
}
