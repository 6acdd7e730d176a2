import { HostError, type Host } from '../engine/host/host.ts';

/** No more than this is read of a file that holds a fact. */
export const MAX_FACT_BYTES = 64 * 1024;

/** A fact that cannot be read is just unknown; a host that is lost is still an error. */
export function orNothing<T>(answer: Promise<T>): Promise<T | undefined> {
  return answer.catch((error: unknown) => {
    if (error instanceof HostError) return undefined;
    throw error;
  });
}

/** The start of a small text file; empty where there is none. */
export async function readFact(host: Host, path: string, length = MAX_FACT_BYTES): Promise<string> {
  return (await orNothing(host.read(path, { offset: 0, length })))?.toString().trim() ?? '';
}

export async function exists(host: Host, path: string): Promise<boolean> {
  return (await orNothing(host.stat(path))) !== undefined;
}
