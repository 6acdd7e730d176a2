import { relative } from 'node:path';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';

/** With a slash at its end, a link would stand for the folder that it points at. */
export const withoutLastSlash = (path: string): string => path.replace(/(?<=[^/])\/+$/, '');

/** The path of something to remove or replace. `LINK/.` and `LINK/..` would reach into where the link leads. */
export function entryPath(path: string): string {
  if (!/(^|\/)\.\.?\/*$/.test(path)) return withoutLastSlash(path);
  throw new QctlError(`Refusing to remove or replace ${path}, which ends in '.' or '..'`, {
    hint: 'Name the folder or the link itself.',
  });
}

/** Whether `inner` is `outer` or lies below it, by their names alone. */
export const isWithin = (inner: string, outer: string): boolean => !/^\.\.(\/|$)/.test(relative(outer, inner));
