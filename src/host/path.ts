import { relative } from 'node:path';

/** With a slash at its end, a link would stand for the folder that it points at. */
export const withoutLastSlash = (path: string): string => path.replace(/(?<=[^/])\/+$/, '');

/** Whether `inner` is `outer` or lies below it, by their names alone. */
export const isWithin = (inner: string, outer: string): boolean => !/^\.\.(\/|$)/.test(relative(outer, inner));
