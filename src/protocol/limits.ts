import { MIB } from '../engine/host/limits.ts';

/** One message from a worker. The largest is its result, whose long texts the worker shortens to fit. */
export const MAX_MESSAGE_BYTES = 16 * MIB;
/** A Python list or dict takes two levels. */
export const MAX_MESSAGE_DEPTH = 256;
export const MAX_MESSAGE_VALUES = 1_000_000;
/** A result as indented lines of text, which is about half a million of them. */
export const MAX_SHOWN_BYTES = 48 * MIB;
/** All the events of one job together, but for lines of output, which nobody keeps. */
export const MAX_EVENT_BYTES = 32 * MIB;
/** Warnings and log lines of one job. Later ones are dropped. */
export const MAX_LOG_EVENTS = 10_000;
/** One frame on its way to the target. */
export const MAX_STDIN_FRAME_BYTES = MIB / 4;
/** How much a worker may send to a target that has not read it yet. */
export const STDIN_WINDOW_BYTES = 2 * MIB;
/** In how many frames. No request to an agent is shorter than 32 bytes. */
export const STDIN_WINDOW_FRAMES = STDIN_WINDOW_BYTES / 32;
/** One frame to a worker: its job with the pillar, or a listing of the roots. */
export const MAX_JOB_BYTES = 256 * MIB;
export const MAX_OPEN_FILES = 64;
export const MAX_PATH_LENGTH = 4096;
export const MAX_NOTES = 20;
/** What a login profile may print before a worker or an agent greets, and all that an agent may write to stderr. */
export const MAX_NOISE_BYTES = MIB;
/** How often the coordinator tells a worker that it is running. */
export const COORDINATOR_HEARTBEAT_MS = 1000;
export const WORKER_START_SECONDS = 60;
/** The same, where dom0's Node is sent first. It counts from the start of the transfer. */
export const NODE_TRANSFER_SECONDS = 300;
/** How long a qube that has started may take to finish booting. After that it is configured all the same. */
export const BOOT_SECONDS = 120;
/** How long a target has to end its commands and hang up, once its connection is closed. */
export const HANG_UP_SECONDS = 5;
export const JAIL_MEMORY_BYTES = 1024 * MIB;
