/** Work that runs straight through, and pauses only where a call really returns a promise. */
export type Task<T> = Generator<Promise<unknown>, T, unknown>;

export function* wait<T>(result: T | Promise<T>): Task<T> {
  return result instanceof Promise ? ((yield result) as T) : result;
}

async function resume<T>(task: Task<T>, first: Promise<unknown>): Promise<T> {
  for (let pending = first; ;) {
    const step = await pending.then(
      (value) => task.next(value),
      (error: unknown) => task.throw(error),
    );
    if (step.done) return step.value;
    pending = step.value;
  }
}

/** The result of a task, which is a promise only if the task had to wait. */
export function complete<T>(task: Task<T>): T | Promise<T> {
  const step = task.next();
  return step.done ? step.value : resume(task, step.value);
}
