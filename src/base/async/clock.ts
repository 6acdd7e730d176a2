/** Milliseconds on a clock that never goes back. Node's `performance` would take a millisecond to load. */
export const now = (): number => process.uptime() * 1000;
