import type { Host } from './host.ts';

/** The streams of a `qubes.VMShell` call to the target. Everything that comes back is hostile until checked. */
export interface AgentChannel {
  /** Resolves once more may be written. */
  write(bytes: Uint8Array): Promise<void>;
  end(): void;
  readonly stdout: AsyncIterable<Uint8Array>;
  readonly stderr: AsyncIterable<Uint8Array>;
  /** qrexec-client's exit status. */
  readonly exited: Promise<number>;
}

/** Sends the agent down the channel and waits for its greeting. */
export function connectAgent(_channel: AgentChannel): Promise<Host> {
  throw new Error('not built yet');
}
