/** From version 24 on, Node reserves this much for compiled code as it starts, and the kernel counts it as data. */
const RESERVED_BYTES = parseInt(process.versions.node) >= 24 ? 512 * 2 ** 20 : 0;

/** The flag of `prlimit` that leaves Node this much memory. */
export const dataLimit = (bytes) => `--data=${bytes + RESERVED_BYTES}`;
