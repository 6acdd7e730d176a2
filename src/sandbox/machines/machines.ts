import type { QubeRecord } from '../model/state.ts';

/** How someone outside the sandbox runs a command in a qube or in dom0. */
export interface Entrance {
  /** In namespaces: goes before the folder to start in, and the command. */
  readonly prefix: readonly string[];
  readonly variables: Readonly<Record<string, string>>;
  /** In plain folders: the one that stands for `/`. */
  readonly root?: string;
}

/** A qube that has booted. */
export interface Machine {
  /** Settles when its last process has gone, whatever the cause. */
  readonly ended: Promise<void>;
  /** A path that dom0 sees for as long as the machine lives. */
  readonly alive: string;
  /** The command in dom0 that reaches its qrexec agent. */
  agent(networked: boolean): string[];
  entrance(networked: boolean): Entrance;
  signal(signal: 'SIGSTOP' | 'SIGCONT' | 'SIGKILL'): Promise<void>;
}

export interface BootOptions {
  readonly layers: readonly string[];
  readonly networked: boolean;
  readonly updatesProxy: boolean;
}

/** What stands in for Xen: namespaces, or plain folders. */
export interface Machines {
  /** `isAlone` says that nobody else is in dom0. */
  enterDom0(isAlone: boolean): Promise<Entrance>;
  boot(qube: QubeRecord, options: BootOptions): Promise<Machine>;
  /** Saves the private volume of a qube that has ended. Gives the folder with its root's changes, if it has any. */
  settle(qube: QubeRecord): Promise<string | undefined>;
  /** A layer holds the whole root, not only what changed. */
  readonly layersAreWhole: boolean;
}
