const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Whether the promise settles in time. */
export function within(seconds: number, promise: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, Math.min(seconds * 1000, LONGEST_TIMER_MS), false);
    const settle = (): void => {
      clearTimeout(timer);
      resolve(true);
    };
    promise.then(settle, settle);
  });
}
