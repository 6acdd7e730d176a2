import { EMPTY_REPLY, QubesdError } from '../../qubesd/client.ts';

/** Answers the call with one of qubesd's exceptions. */
export function raise(kind: string, message: string, hint?: string): never {
  throw new QubesdError(kind, message, hint);
}

/** Answers the call with zero bytes, as qubesd does for a mistake that it has no exception for. */
export function refuse(why: string): never {
  throw new QubesdError(EMPTY_REPLY, why);
}
