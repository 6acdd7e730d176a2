import { setTimeout } from 'node:timers/promises';
import { repr } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import { arg, type ArgValues } from '../context/arg.ts';
import { bindArguments } from '../context/bind-args.ts';
import type { Context } from '../context/context.ts';
import { keywordsOf } from '../context/pairs.ts';
import type { ChunkResult } from './result.ts';

const retryArgs = {
  attempts: arg.integer('How many times to try in all.').default(2),
  interval: arg.number('Seconds between two attempts.').default(30),
  splay: arg.number('Wait up to this many seconds longer, at random.').default(0),
  until: arg.flag('The result that ends the attempts.', true),
};

export function retryPolicy(written: Value | undefined): ArgValues<typeof retryArgs> | undefined {
  if (written === undefined || written === null || written === false) return undefined;
  // Trees also write the mapping as a list of single keys.
  return bindArguments('retry', retryArgs, keywordsOf([written].flat()));
}

/** Waits, unless the run is stopped first. */
export function pause(seconds: number, stop: AbortSignal): Promise<void> {
  return setTimeout(seconds * 1000, undefined, { signal: stop }).catch(() => undefined);
}

/** Makes as many attempts as `retry` allows, and keeps the comment of each. */
export async function withRetry(
  { test, stop }: Context,
  { attempts, interval, splay, until }: ArgValues<typeof retryArgs>,
  attempt: () => Promise<ChunkResult>,
): Promise<ChunkResult> {
  let ended = await attempt();
  if (test) {
    const note = `It would be tried up to ${attempts} times, ${interval} seconds apart, until the result is ${repr(until)}.`;
    return { ...ended, comment: `${ended.comment}  ${note}` };
  }
  const earlier: string[] = [];
  for (let count = 1; count < attempts && ended.result !== until; count++) {
    await pause(interval + Math.random() * splay, stop);
    if (stop.aborted) break;
    earlier.push(
      `Attempt ${count}: Returned a result of "${repr(ended.result)}", with the following comment: "${ended.comment}"`,
    );
    ended = await attempt();
  }
  return { ...ended, comment: [...earlier, ended.comment].join('\n') };
}
