const TICK_SECONDS = 1;

export interface TimeLimit {
  cancel(): void;
}

/**
 * Calls `expire` once qctl has run for this long. It counts ticks and reads no clock, so that Ctrl-Z or a laptop's sleep
 * costs one tick, however long it lasts. `counts` can leave out more ticks.
 */
export function timeLimit(seconds: number, expire: () => void, counts = (): boolean => true): TimeLimit {
  let timer: NodeJS.Timeout;
  function tick(left: number): void {
    const span = Math.min(left, TICK_SECONDS);
    timer = setTimeout(() => (!counts() ? tick(left) : left > span ? tick(left - span) : expire()), span * 1000);
  }
  tick(seconds);
  return { cancel: () => clearTimeout(timer) };
}

/** Whether the promise settles in time. */
export function within(seconds: number, promise: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const limit = timeLimit(seconds, () => resolve(false));
    const settle = (): void => {
      limit.cancel();
      resolve(true);
    };
    promise.then(settle, settle);
  });
}
