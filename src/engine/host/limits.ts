export const MIB = 1024 * 1024;

/** The most that one `read` holds in memory. Copies, hashes and writes stream, and have no limit. */
export const MAX_READ_BYTES = 128 * MIB;
/** A command that prints more than this, on stdout and stderr together, is ended. */
export const MAX_OUTPUT_BYTES = 64 * MIB;
/** The same for a command whose output may be shortened. */
export const MAX_SHORTENED_OUTPUT_BYTES = 1024 * MIB;
/** What is left of a stream that is shortened: half from its start and half from its end. */
export const KEPT_OUTPUT_BYTES = 8 * MIB;
/** How long a command has to end after SIGTERM, before SIGKILL. */
export const KILL_GRACE_SECONDS = 1;
/** How many links in a row Linux follows. */
export const MAX_LINKS = 40;
export const MAX_REDIRECTS = 10;
export const DOWNLOAD_SILENCE_SECONDS = 60;
/** The size of the pieces in which files stream. */
export const PIECE_BYTES = MIB;
/** A file that is about to be read comes with its description, up to this size. */
export const MAX_PEEK_BYTES = 64 * 1024;
