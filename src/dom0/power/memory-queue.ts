/**
 * Lets jobs that find too little memory wait for a running one. Such a job has let go of all that it had started,
 * so two of them never hold each other up. It fails only once it has tried alone.
 */
export class MemoryQueue {
  #running = 0;
  #begun = 0;
  readonly #waiting: (() => void)[] = [];

  async run<T>(attempt: () => Promise<T>, lackedMemory: (result: T) => boolean, onWait: () => void): Promise<T> {
    for (;;) {
      const [beganAlone, turn] = [this.#running === 0, ++this.#begun];
      this.#running++;
      const result = await attempt()
        .finally(() => this.#running--)
        .catch((error: unknown) => {
          this.#waiting.shift()?.();
          throw error;
        });
      if (!lackedMemory(result) || (beganAlone && turn === this.#begun)) {
        this.#waiting.shift()?.();
        return result;
      }
      if (this.#running === 0) continue;
      onWait();
      await new Promise<void>((resolve) => this.#waiting.push(resolve));
    }
  }
}
