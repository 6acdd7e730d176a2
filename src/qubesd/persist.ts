import { setTimeout as sleep } from 'node:timers/promises';
import { EMPTY_REPLY, isQubesdError, UNREACHABLE } from './client.ts';

/** The pauses between tries at cleaning up. Together they outlast a restart of qubesd. */
export const RETRY_SECONDS = [0.1, 0.5, 1, 2, 4];
/** A start cannot be called off, so cleaning up waits for it. qubesd itself gives up after 60 s. */
export const START_SETTLE_SECONDS = 90;

/** Tries again while qubesd is away or gives no answer. */
export async function persistently<T>(act: () => Promise<T>): Promise<T> {
  for (const seconds of RETRY_SECONDS) {
    try {
      return await act();
    } catch (error) {
      if (!isQubesdError(error, EMPTY_REPLY, UNREACHABLE)) throw error;
      await sleep(seconds * 1000);
    }
  }
  return act();
}
