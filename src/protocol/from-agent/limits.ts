import { MIB } from '../../engine/host/limits.ts';

export const MAX_HEADER_BYTES = 32 * MIB;
export const MAX_FOLDER_ENTRIES = 100_000;
export const HEADER_LIMITS = { depth: 4, values: 12 * MAX_FOLDER_ENTRIES };
/** The longest path, name or variable that an agent may report. */
export const MAX_TEXT_LENGTH = 128 * 1024;
/** How often the agent says that it is alive. */
export const HEARTBEAT_SECONDS = 5;

export interface AgentTimeouts {
  /** How long a call may go unanswered. A slow call, such as a command, may go on while heartbeats come. */
  readonly silenceSeconds: number;
  /** How long to wait for the call to end, once one side has closed it. */
  readonly partingSeconds: number;
}

export const AGENT_TIMEOUTS: AgentTimeouts = { silenceSeconds: 60, partingSeconds: 5 };
