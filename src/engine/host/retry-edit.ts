import { HostError } from './host.ts';

export const RETRY_EDIT_SECONDS = 30;

/** Does `work`, which reads a file and then edits it, anew for as long as another program gets in between. */
export async function retryEdit<T>(work: () => Promise<T>): Promise<T> {
  for (let firstFailure: number | undefined; ;) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof HostError) || error.code !== 'ESTALE') throw error;
      // Without its code, the error is not tried again by a caller too.
      if (Date.now() - (firstFailure ??= Date.now()) > RETRY_EDIT_SECONDS * 1000) throw new HostError(error.message);
      await new Promise((resolve) => setTimeout(resolve, Math.random() * 20));
    }
  }
}
